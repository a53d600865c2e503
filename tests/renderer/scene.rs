//! Entities, names, parents and the changes that a renderer is told of. No GPU.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::scene::{Camera, Changes, Entity, MeshInstance, Parameters, Scene, Transform};
use vck_harness::assert_error;

use crate::studio::{RED, mesh, unlit};

struct Health(u32);

#[test]
fn names_are_unique_and_freed_with_their_entity() -> Result<()> {
    let mut scene = Scene::new();
    let [a, b] = [(); 2].map(|()| scene.spawn(Transform::IDENTITY, ()));
    scene.set_name(a, "door")?;
    scene.set_name(a, "door")?;
    assert_error(scene.set_name(b, "door"), &["door"]);
    scene.set_name(a, "gate")?;
    assert_eq!((scene.find("door"), scene.find("gate"), scene.name(b)), (None, Some(a), None));
    scene.despawn(a);
    scene.set_name(b, "gate")?;
    assert_eq!(scene.find("gate"), Some(b));
    Ok(())
}

#[test]
fn a_stale_handle_does_not_reach_the_entity_that_took_its_place() {
    let mut scene = Scene::new();
    let old = scene.spawn(Transform::IDENTITY, (Health(1),));
    assert!(scene.despawn(old));
    let new = scene.spawn(Transform::at(Vec3::X), (Health(2),));
    let child = scene.spawn(Transform::IDENTITY, ());
    scene.set_parent(child, new).unwrap();
    assert_eq!(old.id(), new.id());

    assert!(
        !scene.despawn(old)
            && !scene.set_transform(old, Transform::IDENTITY)
            && !scene.insert(old, (Health(3),))
    );
    assert!(scene.get::<Health>(old).is_none() && scene.remove::<Health>(old).is_none());
    assert!(scene.children(old).is_empty() && scene.world_transform(old).is_none());
    assert!(scene.set_parent(child, old).is_err() && scene.set_name(old, "x").is_err());
    scene.on_update(old, |this| this.transform.translation = Vec3::Y);
    scene.update(1.0, &Input::default());
    assert_eq!(
        (scene.get::<Health>(new).unwrap().0, scene.transform(new).unwrap().translation),
        (2, Vec3::X)
    );
}

#[test]
fn a_child_follows_its_parent_and_a_cycle_is_refused() -> Result<()> {
    let mut scene = Scene::new();
    let turned = Transform::at(Vec3::X)
        .rotated(Quat::from_rotation_z(90f32.to_radians()))
        .scaled(Vec3::splat(2.0));
    let [top, middle, leaf] =
        [turned, Transform::at(Vec3::X), Transform::at(Vec3::Y)].map(|it| scene.spawn(it, ()));
    scene.set_parent(middle, top)?;
    scene.set_parent(leaf, middle)?;
    assert!(
        scene
            .world_transform(leaf)
            .unwrap()
            .translation
            .abs_diff_eq(vec3(-1.0, 2.0, 0.0).into(), 1e-5)
    );

    assert_error(scene.set_parent(top, leaf), &["cycle"]);
    assert_error(scene.set_parent(leaf, leaf), &["cycle"]);
    assert_eq!((scene.parent(top), scene.parent(leaf)), (None, Some(middle)));
    scene.despawn(middle);
    assert_eq!((scene.len(), scene.children(top)), (1, &[][..]));
    Ok(())
}

#[test]
fn a_very_deep_or_wide_tree_settles_and_despawns() -> Result<()> {
    let mut scene = Scene::new();
    let root = scene.spawn(Transform::IDENTITY, ());
    let mut deepest = root;
    for _ in 0..50_000 {
        let [link, leaf] = [Vec3::X, Vec3::Y].map(|it| scene.spawn(Transform::at(it), ()));
        scene.set_parent(link, std::mem::replace(&mut deepest, link))?;
        scene.set_parent(leaf, root)?;
    }
    let mut changes = Changes::default();
    scene.take_changes(&mut changes);
    scene.set_transform(root, Transform::at(Vec3::Z));
    scene.take_changes(&mut changes);
    assert_eq!(changes.moved.len(), 100_001);
    assert_eq!(scene.settled_transform(deepest.id()).translation, vec3(50_000.0, 0.0, 1.0).into());
    assert_eq!(scene.settled_transform(deepest.id() + 1).translation, vec3(0.0, 1.0, 1.0).into());
    scene.despawn(root);
    assert!(scene.is_empty());
    Ok(())
}

#[test]
fn only_what_was_written_is_listed() {
    let mut scene = Scene::new();
    let instance = MeshInstance::new(&mesh(shapes::cube(1.0)), &unlit(RED));
    let all: Vec<Entity> = (0..10_000)
        .map(|index| scene.spawn(Transform::IDENTITY, (Health(index), instance.clone())))
        .collect();
    let mut changes = Changes::default();
    let mut listed = |scene: &mut Scene| {
        scene.take_changes(&mut changes);
        (changes.moved.clone(), changes.restyled.clone())
    };
    assert_eq!(listed(&mut scene).1.len(), 10_000);
    assert_eq!(listed(&mut scene), (vec![], vec![]));

    scene.par_for_each::<&mut Health>(|mut transform, health| {
        if health.0 % 4999 == 0 && transform.translation == Vec3::ZERO {
            transform.translation.x = 1.0;
        }
    });
    assert_eq!(listed(&mut scene), (vec![0, 4999, 9998], vec![]));

    scene.get_mut::<MeshInstance>(all[3]).unwrap().visible = false;
    scene.insert(all[5], (Parameters::default(),));
    scene.remove::<MeshInstance>(all[7]);
    scene.get_mut::<Health>(all[9]).unwrap().0 = 0;
    assert_eq!(listed(&mut scene), (vec![], vec![3, 5, 7]));
    assert_eq!(scene.query_mut::<&mut Parameters>().count(), 1);
    assert_eq!(listed(&mut scene), (vec![], vec![5]));
}

#[test]
fn a_copy_that_follows_the_changes_matches_the_scene() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut scene, mut changes) = (Scene::new(), Changes::default());
        let (mut handles, mut copy) = (vec![scene.spawn(Transform::IDENTITY, ())], Vec::new());
        for _ in 0..30 {
            for _ in 0..random.usize(..20) {
                let [a, b] = [(); 2].map(|()| handles[random.usize(..handles.len())]);
                let transform = Transform::at(vec3(random.f32(), random.f32(), 0.0))
                    .rotated(Quat::from_rotation_z(random.f32()));
                match random.u32(..12) {
                    0 => _ = scene.despawn(a),
                    1 => _ = scene.set_parent(a, None),
                    2..6 => _ = scene.set_parent(a, b),
                    6..9 => _ = scene.set_transform(a, transform),
                    _ => handles.push(scene.spawn(transform, ())),
                }
            }
            scene.take_changes(&mut changes);
            for &index in &changes.moved {
                copy.resize(copy.len().max(index as usize + 1), Default::default());
                copy[index as usize] = scene.settled_transform(index);
            }
            for entity in scene.entities() {
                assert!(
                    copy[entity.id() as usize]
                        .abs_diff_eq(scene.world_transform(entity).unwrap(), 1e-4),
                    "seed {seed}"
                );
                assert!(
                    scene.children(entity).iter().all(|&child| scene.parent(child) == Some(entity)),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn the_first_camera_is_the_default() -> Result<()> {
    let mut scene = Scene::new();
    let plain = scene.spawn(Transform::IDENTITY, ());
    let [first, second] = [(); 2].map(|()| scene.spawn(Transform::IDENTITY, (Camera::default(),)));
    assert_eq!(scene.camera(), Some(first));
    assert_error(scene.set_camera(plain), &["Camera"]);
    scene.set_camera(second)?;
    assert_eq!(scene.camera(), Some(second));
    scene.despawn(second);
    assert_eq!(scene.camera(), Some(first));
    scene.remove::<Camera>(first);
    assert_eq!(scene.camera(), None);
    Ok(())
}
