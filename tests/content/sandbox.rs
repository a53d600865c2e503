//! The sandbox, played through.

use std::fs;

use anyhow::Result;
use vck::{Tolerance, prelude::*};
use vck_cookbook::{
    addons::{Addons, Object, Sources},
    saving::Saver,
    scene::{Entity, Scene},
};
use vck_harness::Runner;

use crate::shop::Shop;

/// Time stands still, so that pictures can be compared.
fn point(x: u32, y: u32) -> String {
    format!("cursor {x} {y}\nmotion 9 9\nframes 4 0\n")
}

fn tap(what: &str) -> String {
    format!("{what} tap\nframe 0\n")
}

#[test]
fn objects_are_placed_picked_moved_deleted_saved_and_reloaded() -> Result<()> {
    let (shop, gpu) = (Shop::new()?, vck_harness::gpu()?);
    let play = |steps: &[String]| {
        let replay = steps.concat() + "leave\nframes 2 0\n";
        Runner::example("sandbox")?.args([shop.path("")]).replay(&replay)?.run()
    };
    if vck_harness::unless_unsupported(play(&[]))?.is_none() {
        return Ok(());
    }
    let (click, drag) = (tap("button left"), "button left down\nframe 0\n".to_owned());
    let edited = play(&[
        tap("key Num2") + &point(250, 250) + &click,
        point(250, 243) + &drag + &point(330, 243) + "button left up\nframe 0\n",
        point(325, 140) + &click + &tap("key Delete") + &tap("key F5"),
        // The load undoes this one.
        tap("key Num1") + &point(220, 240) + &click + &tap("key F9"),
    ])?;
    let reopened = play(&[tap("key F9")])?;
    reopened.picture.compare(&edited.picture, Tolerance::EXACT)?;
    vck_harness::golden("sandbox", &edited.picture)?;
    let table = fs::read_to_string(shop.path("ids.toml"))?;
    assert_eq!(table, "format = 1\n\n[ids]\nforest = 100\nvillage = 65535\n");

    // A world that could not be drawn is refused, and the program goes on.
    let saved = fs::read_to_string(shop.path("world.scene"))?;
    assert!(saved.contains(r#""cascades":2"#));
    shop.write("world.scene", saved.replace(r#""cascades":2"#, r#""cascades":99"#))?;
    play(&[tap("key F9")])?;
    shop.write("world.scene", saved)?;

    let folders = vec![vck_harness::root().join("examples/sandbox/addons")];
    let addons = Addons::discover(&gpu, &Sources { folders, ..Sources::default() })?;
    let (before, _) = Saver::new().load_map(&addons, "village:map/hamlet")?;
    let (after, _) = Saver::new().load(&addons, shop.path("world.scene"))?;
    let only_in = |scene: &Scene, other: &Scene| -> Vec<(String, Vec3)> {
        let mut query = scene.query::<(Entity, &Object)>();
        let own = query.iter().filter(|(entity, _)| !other.contains(*entity));
        own.flat_map(|(it, object)| Some((object.name().into(), scene.transform(it)?.translation)))
            .collect()
    };
    assert_eq!(only_in(&before, &after), [("village:object/hut".into(), vec3(2.6, 0.0, -2.5))]);
    let [(name, place)] = &only_in(&after, &before)[..] else { panic!("one object was added") };
    assert_eq!(name, "forest:object/rock");
    // The camera is at x = −1.5, and the rock was placed nearly in front of it.
    assert!((0.5..1.5).contains(&place.x) && place.y.abs() < 0.01, "it was dragged to {place}");
    Ok(())
}
