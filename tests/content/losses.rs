//! Nothing is lost, or lost in silence.

use std::{collections::BTreeMap, fs};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vck::prelude::*;
use vck_cookbook::{
    addons::{Addons, Object},
    lights::Light,
    materials::{Material, MaterialInfo, MaterialShader},
    mesh_pool::MeshData,
    saving::{self, Omission, Saver},
    scene::{MeshInstance, Scene, Transform},
    sound::{Clip, SoundSource},
};
use vck_harness::assert_error;

use crate::{
    fixtures::fixture,
    shop::Shop,
    world::{Guard, saver},
};

#[test]
fn what_cannot_be_saved_is_reported() -> Result<()> {
    type Grid = BTreeMap<(u8, u8), u8>;
    let (shop, addons, mut scene) = (Shop::new()?, Addons::core(None), Scene::new());
    let mut saver = Saver::new();
    saver.register::<Grid>("grid")?;
    assert_error(saver.register::<u8>("grid"), &["already"]);
    saver.ignore::<bool>();
    let shader = Some(MaterialShader::surface(Shader::new("mine.glsl", "")));
    let material =
        Material::new(MaterialInfo { name: "glow".into(), shader, ..Default::default() });
    let mesh = MeshInstance::new(&addons.mesh("core:mesh/cube")?.parts[0].mesh, &material);
    let entity = scene.spawn(Transform::IDENTITY, (7_u8, true, mesh, Grid::from([((1, 2), 3)])));
    scene.on_update(entity, |_| {});

    let report = saver.save(&scene, &addons, shop.path("a.scene"))?;
    let expected = [
        Omission::Behaviour,
        Omission::UnregisteredComponent("u8".into()),
        Omission::UnnamedShader("glow".into()),
        Omission::UnwritableComponent("grid".into(), "key must be a string".into()),
    ];
    assert_eq!(report.omissions, BTreeMap::from(expected.map(|it| (it, vec![entity]))));
    assert!(saver.load(&addons, shop.path("a.scene"))?.0.get::<MeshInstance>(entity).is_some());
    Ok(())
}

#[test]
fn missing_addons_and_unknown_components_survive_another_save() -> Result<()> {
    let shop = Shop::new()?;
    let files = [("objects/lamp.toml", "mesh = 'core:mesh/cube'"), ("materials/tin.toml", "")];
    shop.addon("town", "", &files)?;
    let (addons, mut scene) = (shop.discover(None)?, Scene::new());
    let lamp = addons.spawn(&mut scene, "town:object/lamp", Transform::at(Vec3::X))?;
    let own = MeshData::from_geometry(&shapes::quad(1.0, 1.0))?;
    let mesh = MeshInstance::new(&own, &addons.material("town:material/tin")?);
    let guard = Guard { watches: vec![lamp], patience: Some(f32::NEG_INFINITY) };
    let sign = scene.spawn(Transform::IDENTITY, (mesh, guard.clone()));
    let [first, second] = ["first.scene", "second.scene"].map(|it| shop.path(it));
    saver()?.save(&scene, &addons, &first)?;

    let (bare, mut ignorant) = (Addons::core(None), Saver::new());
    let (mut lacking, report) = ignorant.load(&bare, &first)?;
    let expected = [
        (Omission::MissingAddon("town".into()), vec![lamp, sign]),
        (Omission::UnknownComponent("guard".into()), vec![sign]),
    ];
    assert_eq!(report.omissions, BTreeMap::from(expected));
    assert!(ignorant.save(&lacking, &bare, &second)?.is_complete());
    assert_eq!(fs::read_to_string(&first)?, fs::read_to_string(&second)?);

    lacking.set_transform(lamp, Transform::at(Vec3::Y));
    ignorant.save(&lacking, &bare, &second)?;
    let (whole, report) = saver()?.load(&addons, &second)?;
    assert!(report.is_complete() && whole.get::<Object>(lamp).is_some());
    assert_eq!(whole.transform(lamp), Some(&Transform::at(Vec3::Y)));
    assert_eq!(whole.get(sign).as_deref(), Some(&guard));

    // An addon that has lost an item, and a component whose type has changed.
    fs::remove_file(shop.path("addons/town/materials/tin.toml"))?;
    ignorant.register::<f32>("guard")?;
    let addons = shop.discover(None)?;
    let (lacking, report) = ignorant.load(&addons, &first)?;
    let report = report.to_string();
    assert!(report.contains("`town:material/tin` is missing") && report.contains("`guard` cannot"));
    ignorant.save(&lacking, &addons, &second)?;
    assert_eq!(fs::read_to_string(first)?, fs::read_to_string(second)?);
    Ok(())
}

#[test]
fn a_field_that_a_component_no_longer_has_is_reported() -> Result<()> {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Potion {
        heals: f32,
    }

    let (shop, addons, mut scene) = (Shop::new()?, Addons::core(None), Scene::new());
    let old = serde_json::json!([{ "heals": 2.5, "taste": "foul" }, { "heals": 1, "taste": [] }]);
    let bag = scene.spawn(Transform::IDENTITY, (old,));
    let (mut before, mut now) = (Saver::new(), Saver::new());
    before.register::<serde_json::Value>("bag")?;
    now.register::<Vec<Potion>>("bag")?;
    before.save(&scene, &addons, shop.path("a.scene"))?;

    let (scene, report) = now.load(&addons, shop.path("a.scene"))?;
    let expected = (Omission::UnknownField("bag".into(), "taste".into()), vec![bag]);
    assert_eq!(report.omissions, BTreeMap::from([expected]));
    report.require_all()?;
    assert_eq!(
        scene.get(bag).as_deref(),
        Some(&vec![Potion { heals: 2.5 }, Potion { heals: 1.0 }])
    );
    Ok(())
}

#[test]
fn a_stand_in_keeps_its_name_through_an_edit_and_a_failed_load() -> Result<()> {
    let (shop, saver, addons) = (Shop::new()?, Saver::new(), Addons::core(None));
    let scene = Scene::new();
    saver.save(&scene, &addons, shop.path("a.scene"))?;
    let text = fs::read_to_string(shop.path("a.scene"))?
        .replace(r#""materials":{}"#, r#""materials":{"tin":"town:material/tin"}"#);
    let (scene, _) = saver.load(&addons, shop.write("a.scene", &text)?)?;
    scene.materials["tin"].edit(|info| info.emissive = Vec3::ONE);
    assert_error(saver.load(&addons, shop.scene("bad.scene", &["?"])?), &["line 2"]);
    saver.save(&scene, &addons, shop.path("a.scene"))?;
    assert_eq!(fs::read_to_string(shop.path("a.scene"))?, text);
    Ok(())
}

#[test]
fn a_failed_load_leaves_edited_materials_in_use() -> Result<()> {
    let (shop, addons) = (Shop::new()?, Addons::core(None));
    let cube = addons.mesh("core:mesh/cube")?;
    cube.parts[0].material.edit(|info| info.metallic = 1.0);
    let lines = [r#"{"entity":{"id":4294967296,"object":"core:object/cube"}}"#, "?"];
    assert_error(Saver::new().load(&addons, shop.scene("bad.scene", &lines)?), &["line 3"]);
    assert_eq!(addons.object("core:object/cube")?.mesh(), Some(&cube));
    Ok(())
}

#[test]
fn a_sound_whose_file_is_gone_does_not_cost_the_save() -> Result<()> {
    let (shop, saver, addons) = (Shop::new()?, Saver::new(), Addons::core(None));
    let path = shop.write("hum.wav", fs::read(fixture("town/sounds/hum.wav"))?)?;
    let mut scene = Scene::new();
    let radio = scene.spawn(Transform::IDENTITY, (SoundSource::new(&Clip::load(&path)?),));
    fs::remove_file(path)?;
    let report = saver.save(&scene, &addons, shop.path("a.scene"))?.to_string();
    assert!(report.contains("silence") && report.contains("hum.wav"), "{report}");
    assert!(saver.load(&addons, shop.path("a.scene"))?.0.get::<SoundSource>(radio).is_some());
    Ok(())
}

#[test]
fn a_bad_file_is_refused_with_its_cause() -> Result<()> {
    let (shop, saver, addons) = (Shop::new()?, Saver::new(), Addons::core(None));
    let load = |text: &str| saver.load(&addons, shop.write("bad.scene", text)?);
    assert_error(saver.load(&addons, shop.path("absent.scene")), &["absent.scene"]);
    assert_error(load(""), &["bad.scene", "not a scene"]);
    assert_error(load("{\"format\":\"vck scene\",\"version\":2,\"new\":0}\n?"), &["2", "newer"]);

    // A and B stand for the IDs of two entities, and each line for what follows `entity`.
    for (entities, words) in [
        (r#"{"id":A,"colour":1}"#, "line 2, column"),
        (r#"{"id":A,"scale":[1,"big",1]}"#, "expected a number"),
        (r#"{"id":A} {"id":A}"#, "rising order"),
        (r#"{"id":8589934590}"#, "skips"),
        (r#"{"id":A,"name":"x"} {"id":B,"name":"x"}"#, "named `x`"),
        (r#"{"id":A,"children":[B]}"#, "not in the file"),
        (r#"{"id":A,"children":[B,B]} {"id":B}"#, "two parents"),
        (r#"{"id":A,"children":[B]} {"id":B,"children":[A]}"#, "cycle"),
        (r#"{"id":A,"sound":{"clip":4}}"#, "asset 4"),
        (r#"{"id":A,"sound":{"clip":"core:mesh/cube#0"}}"#, "expected Sound"),
    ] {
        let entities = entities.replace('A', "4294967296").replace('B', "4294967297");
        let lines: String =
            entities.split(' ').map(|it| format!("{{\"entity\":{it}}}\n")).collect();
        let path = shop.scene("bad.scene", &[&lines])?;
        assert_error(saver.load(&addons, path), &["bad.scene", words]);
    }
    Ok(())
}

#[test]
fn a_file_that_is_set_aside_replaces_no_other() -> Result<()> {
    let shop = Shop::new()?;
    for text in ["1", "2"] {
        let path = shop.write("a.scene", text)?;
        assert_eq!(saving::set_aside(&path)?, shop.path(format!("a.scene.{text}.bak")));
        assert_error(saving::set_aside(&path), &["a.scene"]);
    }
    assert_eq!(fs::read_to_string(shop.path("a.scene.1.bak"))?, "1");
    assert_error(saving::set_aside(shop.path("addons")), &["not a regular file"]);
    Ok(())
}

#[test]
fn a_map_that_could_not_be_drawn_is_refused_but_a_save_is_not() -> Result<()> {
    let (shop, saver, mut scene) = (Shop::new()?, Saver::new(), Scene::new());
    shop.addon("a", "", &[])?;
    scene.spawn(Transform::IDENTITY, (Light::point(Vec3::ONE, 1.0, -1.0),));
    let (addons, path) = (shop.discover(None)?, shop.path("addons/a/maps/m.scene"));
    saver.save(&scene, &addons, &path)?;
    assert_error(saver.load_map(&addons, "a:map/m"), &["a:map/m", "4294967296", "`range`"]);
    assert_eq!(saver.load(&addons, path)?.0.len(), 1);
    Ok(())
}

#[cfg(unix)]
mod interrupted {
    use std::{
        env,
        os::unix::{fs::PermissionsExt, process::ExitStatusExt},
        process::{Command, Output},
    };

    use serde::{Deserialize, Serialize, Serializer};

    use super::*;

    /// Kills its own process when a save reaches it.
    #[derive(Deserialize)]
    struct Fatal;

    impl Serialize for Fatal {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            // SAFETY: it takes no pointers.
            unsafe { libc::raise(libc::SIGKILL) };
            to.serialize_unit()
        }
    }

    #[test]
    #[ignore = "the other tests here run it in a process of its own"]
    fn child() -> Result<()> {
        let (Ok(fate), Some(path)) = (env::var("FATE"), env::var_os("SCENE")) else {
            return Ok(());
        };
        let (mut saver, mut scene) = (Saver::new(), Scene::new());
        saver.register::<Fatal>("fatal")?;
        (0..10_000).for_each(|_| _ = scene.spawn(Transform::IDENTITY, ()));
        if fate == "killed" {
            scene.spawn(Transform::IDENTITY, (Fatal,));
        } else {
            let limit = libc::rlimit { rlim_cur: 50_000, rlim_max: 50_000 };
            // SAFETY: `limit` outlives the call, and no handler is installed.
            unsafe {
                libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
                assert_eq!(libc::setrlimit(libc::RLIMIT_FSIZE, &limit), 0);
            }
        }
        saver.save(&scene, &Addons::core(None), path).map(drop)
    }

    /// Has a child save over a file, and asserts that the file is as it was. Returns the sizes of
    /// the files that are left beside it.
    fn save_over(fate: &str) -> Result<(Output, Vec<u64>)> {
        let shop = Shop::new()?;
        let path = shop.path("saves/world.scene");
        Saver::new().save(&Scene::new(), &Addons::core(None), &path)?;
        let before = fs::read(&path)?;
        let output = Command::new(env::current_exe()?)
            .args(["--ignored", "--exact", "--nocapture", "losses::interrupted::child"])
            .env("FATE", fate)
            .env("SCENE", &path)
            .output()?;
        assert_eq!(fs::read(&path)?, before);
        let others = fs::read_dir(shop.path("saves"))?.flatten().filter(|it| it.path() != path);
        Ok((output, others.flat_map(|it| it.metadata()).map(|it| it.len()).collect()))
    }

    #[test]
    fn a_kill_leaves_the_previous_file_whole() -> Result<()> {
        let (output, left) = save_over("killed")?;
        assert_eq!(output.status.signal(), Some(libc::SIGKILL));
        assert!(
            matches!(left[..], [size] if size > 0),
            "it was killed part of the way through: {left:?}"
        );
        Ok(())
    }

    #[test]
    fn a_full_disk_leaves_the_previous_file_whole() -> Result<()> {
        let (output, left) = save_over("full")?;
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(said.contains("world.scene") && said.contains("too large"), "{said}");
        assert!(left.is_empty());
        Ok(())
    }

    #[test]
    fn a_save_keeps_a_link_and_the_permissions() -> Result<()> {
        let shop = Shop::new()?;
        let (real, link) = (shop.write("real.scene", "old")?, shop.path("link.scene"));
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640))?;
        std::os::unix::fs::symlink(&real, &link)?;
        Saver::new().save(&Scene::new(), &Addons::core(None), &link)?;
        assert!(link.is_symlink() && fs::read(&real)?.starts_with(b"{"));
        assert_eq!(fs::metadata(real)?.permissions().mode() & 0o777, 0o640);
        Ok(())
    }

    #[test]
    fn a_first_save_follows_a_link_and_may_have_a_long_name() -> Result<()> {
        let (shop, name) = (Shop::new()?, format!("saves/{}.scene", "世".repeat(82)));
        std::os::unix::fs::symlink(&name, shop.path("link.scene"))?;
        Saver::new().save(&Scene::new(), &Addons::core(None), shop.path("link.scene"))?;
        assert!(shop.path("link.scene").is_symlink() && shop.path(name).is_file());
        Ok(())
    }

    #[test]
    fn a_read_only_file_is_not_replaced() -> Result<()> {
        let shop = Shop::new()?;
        let path = shop.write("a.scene", "old")?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o444))?;
        assert_error(Saver::new().save(&Scene::new(), &Addons::core(None), &path), &["read-only"]);
        assert_eq!(fs::read_to_string(path)?, "old");
        Ok(())
    }
}
