//! Headers, needs and IDs.

use std::fs;

use anyhow::Result;
use vck_cookbook::addons::{Addons, Id, Kind, RESERVED, Sources, Version};
use vck_harness::assert_error;

use crate::shop::{REGULAR, SQUARE, Shop, assert_problem, header};

fn ids(addons: &Addons) -> Vec<(&str, u16)> {
    addons.list().iter().map(|it| (it.header().name.as_str(), it.id())).collect()
}

#[test]
fn items_are_found_by_name_and_id_and_listed_by_addon_and_type() -> Result<()> {
    let shop = Shop::new()?;
    let files = [("meshes/pine.obj", SQUARE), ("objects/trees/pine.toml", ""), ("notes.txt", "")];
    shop.addon("forest", "id = 100", &files)?;
    let addons = shop.discover(None)?;
    let pine = addons.item("forest:mesh/pine")?;
    assert_eq!((pine.id.addon(), pine.id.kind()), (100, Some(Kind::Mesh)));
    assert_eq!(addons.item(pine.id)?.name, "forest:mesh/pine");
    assert_eq!(addons.bytes(pine.id)?, SQUARE.as_bytes());

    let listed = addons.addon_by_id(100).expect("it wanted 100").items()?;
    let names: Vec<&str> = listed.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["forest:mesh/pine", "forest:object/trees/pine"]);
    let meshes = addons.items(Kind::Mesh);
    assert_eq!((meshes.len(), meshes[0].name.as_str()), (5, "core:mesh/cube"));
    assert_eq!(meshes[0].id.addon(), 0);

    assert_error(addons.item("forest:mesh/oak"), &["`forest` has no mesh `oak`"]);
    assert_error(addons.item("desert:mesh/pine"), &["`desert` is missing"]);
    assert_error(addons.item("pine"), &["not a name"]);
    assert_error(addons.item(Id(u64::MAX)), &["0xffffffffffffffff"]);
    assert_error(addons.object(pine.id), &["is no object"]);
    Ok(())
}

#[test]
fn adding_items_changes_no_id() -> Result<()> {
    let shop = Shop::new()?;
    shop.addon("forest", "", &[("objects/pine.toml", "")])?;
    let before = shop.discover(None)?.item("forest:object/pine")?.id;
    shop.addon("forest", "", &[("objects/ash.toml", ""), ("meshes/pine.obj", SQUARE)])?;
    assert_eq!(shop.discover(None)?.item("forest:object/pine")?.id, before);
    Ok(())
}

#[test]
fn clashes_are_resolved_the_same_in_any_order() -> Result<()> {
    let wishes = [("b", "id = 100"), ("a", "id = 100"), ("c", "id = 3"), ("z", "id = 65535")];
    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..6 {
        let shop = Shop::new()?;
        for (name, wish) in wishes {
            shop.write(&format!("addons/{}/addon.toml", rng.u64(..)), header(name, wish))?;
        }
        let expected = [("core", 0), ("a", 100), ("c", 65533), ("b", 65534), ("z", 65535)];
        assert_eq!(ids(&shop.discover(None)?), expected);
    }
    Ok(())
}

#[test]
fn a_later_addon_never_renumbers_an_earlier_one() -> Result<()> {
    let shop = Shop::new()?;
    shop.addon("old", "id = 100", &[])?;
    shop.discover(None)?;
    fs::remove_dir_all(shop.path("addons/old"))?;
    shop.addon("new", "id = 100", &[])?;
    assert_eq!(ids(&shop.discover(None)?), [("core", 0), ("new", 65535)]);
    shop.addon("old", "id = 200", &[])?;
    assert_eq!(ids(&shop.discover(None)?), [("core", 0), ("old", 100), ("new", 65535)]);
    Ok(())
}

#[test]
fn only_core_folders_get_reserved_ids() -> Result<()> {
    let shop = Shop::new()?;
    shop.write("own/base/addon.toml", header("base", "id = 1"))?;
    shop.write("addons/fake/addon.toml", "name = 'base'\nversion = '9'")?;
    shop.addon("core", "", &[])?;
    shop.addon("eager", "id = 2", &[])?;
    let sources = Sources { core_folders: vec![shop.path("own")], ..shop.sources() };
    let addons = Addons::discover(None, &sources)?;
    assert_eq!(ids(&addons)[..2], [("core", 0), ("base", 1)]);
    assert!(addons.addon("eager").is_some_and(|it| it.id() >= RESERVED));
    assert_problem(&addons, "fake", &["used instead"]);
    assert_problem(&addons, "core", &["reserved"]);
    Ok(())
}

#[test]
fn a_bad_id_table_is_refused_and_left_alone() -> Result<()> {
    let shop = Shop::new()?;
    shop.addon("forest", "", &[])?;
    for (text, word) in [("[ids", "line 1"), ("format = 2", "newer"), ("[ids]\na=20\nb=20", "both")]
    {
        let path = shop.write("addons/ids.toml", text)?;
        assert_error(shop.discover(None), &["ids.toml", word]);
        assert_eq!(fs::read_to_string(path)?, text);
    }
    Ok(())
}

#[test]
fn broken_addons_are_reported_and_the_others_load() -> Result<()> {
    let shop = Shop::new()?;
    for (name, more) in [
        ("fine", "needs = ['base >= 1', 'core']"),
        ("base", ""),
        ("typo", "neds = []"),
        ("future", "format = 2\nsparkles = true"),
        ("lonely", "needs = ['absent']"),
        ("follower", "needs = ['lonely']"),
        ("picky", "needs = ['base >= 1.2']"),
        ("hen", "needs = ['egg']"),
        ("egg", "needs = ['hen']"),
        ("vain", "needs = ['vain']"),
        ("Bad Name", ""),
    ] {
        shop.addon(name, more, &[])?;
    }
    shop.write("addons/empty/readme.txt", "")?;
    shop.write("addons/junk.zip", "not a zip")?;
    shop.zip("both", &[("a/addon.toml", REGULAR, b""), ("b/addon.toml", REGULAR, b"")])?;
    shop.write("addons/older/addon.toml", "name = 'base'\nversion = '0.9.12'")?;

    let addons = shop.discover(None)?;
    assert_eq!(ids(&addons), [("core", 0), ("fine", 65534), ("base", 65535)]);
    for (file, words) in [
        ("typo", ["addon.toml", "neds"]),
        ("future", ["version 2", "newer"]),
        ("lonely", ["`absent`", "missing"]),
        ("follower", ["`lonely`", "not in use"]),
        ("picky", ["1.2.0", "1.0.0"]),
        ("hen", ["`egg`", "cycle"]),
        ("egg", ["`hen`", "cycle"]),
        ("vain", ["`vain`", "cycle"]),
        ("Bad Name", ["a-z", "Bad Name"]),
        ("empty", ["no", "addon.toml"]),
        ("junk.zip", ["not", "zip"]),
        ("both.zip", ["two addons", "unpack"]),
        ("older", ["`base`", "instead"]),
    ] {
        assert_problem(&addons, file, &words);
    }
    Ok(())
}

#[test]
fn headers_and_zips_work_as_people_make_them() -> Result<()> {
    let shop = Shop::new()?;
    let typed =
        "\u{feff}# mine\r\n  name='typed'  \r\n\r\nversion = \"1.2\" # new\r\nneeds=[ 'wide>=1', ]";
    shop.write("addons/typed/addon.toml", typed)?;
    shop.write("addons/bare/addon.toml", "name = 'bare'\nversion = 1.10")?;
    let wide = format!("\u{feff}{}", header("wide", ""));
    let wide: Vec<u8> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
    shop.write("addons/wide/addon.toml", wide)?;
    shop.zip(
        "Packed (1)",
        &[
            ("__MACOSX/Packed/._addon.toml", REGULAR, b"junk"),
            ("Packed\\addon.toml", REGULAR, header("packed", "").as_bytes()),
            ("Read me.txt", REGULAR, b""),
            ("Packed\\Meshes\\", REGULAR, b""),
            ("Packed\\Meshes\\pine.OBJ", REGULAR, SQUARE.as_bytes()),
        ],
    )?;
    let addons = shop.discover(None)?;
    assert_eq!(addons.problems(), []);
    assert_eq!(addons.addon("typed").map(|it| it.header().version), Some(Version([1, 2, 0])));
    assert_eq!(addons.addon("bare").map(|it| it.header().version), Some(Version([1, 10, 0])));
    assert_eq!(addons.bytes("packed:mesh/pine")?, SQUARE.as_bytes());
    Ok(())
}

#[test]
fn names_in_a_zip_from_windows_are_in_code_page_437() -> Result<()> {
    let (shop, header) = (Shop::new()?, header("a", ""));
    let files = [
        ("addon.toml", REGULAR, header.as_bytes()),
        ("objects/caf1.toml", REGULAR, b""),
        ("objects/caf2.toml", REGULAR, b""),
    ];
    let mut zip = fs::read(shop.zip("a", &files)?)?;
    for at in 3..zip.len() {
        match &zip[at - 3..=at] {
            b"caf1" => zip[at] = 0x82,
            b"caf2" => zip[at] = 0xe1,
            _ => {}
        }
    }
    shop.write("addons/a.zip", zip)?;
    let addons = shop.discover(None)?;
    for name in ["a:object/café", "a:object/cafß"] {
        assert_eq!(addons.object(name)?.name(), name);
    }
    Ok(())
}

#[test]
fn an_accent_is_the_same_as_one_character_or_two() -> Result<()> {
    let [one, two] = ["caf\u{e9}", "cafe\u{301}"];
    let mut ids = Vec::new();
    for (stored, typed) in [(one, two), (two, one)] {
        let (shop, object) =
            (Shop::new()?, format!("mesh = 'core:mesh/cube'\nmaterial = '{typed}'"));
        let paths = ["objects", "materials"].map(|folder| format!("{folder}/{stored}.toml"));
        shop.addon("a", "", &[(&paths[0], &object), (&paths[1], "")])?;
        let addons = shop.discover(None)?;
        let name = format!("a:object/{typed}");
        let object = addons.object(&*name)?;
        assert_eq!(object.name(), format!("a:object/{one}"));
        let material = addons.material(&*format!("a:material/{stored}"))?;
        assert!(object.mesh().is_some_and(|mesh| mesh.parts[0].material == material));
        ids.push(addons.item(&*name)?.id);
    }
    assert_eq!(ids[0], ids[1]);
    Ok(())
}
