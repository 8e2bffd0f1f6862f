use super::*;
use crate::config::Config;

fn read_world(bytes: &[u8]) -> Result<String, String> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("world.toml");
    std::fs::write(&path, bytes).unwrap();
    let atlas = TomlFile::read(&path).and_then(|file| Atlas::read(&file));
    atlas
        .map(|atlas| atlas.to_string())
        .map_err(|error| error.to_string())
}

#[test]
fn real_worlds_have_their_published_totals() {
    assert_has(
        &read_world(include_bytes!("../../worlds/duris.toml")).unwrap(),
        "354 areas, 93498 rooms, 52466 mobs and 32038 objects",
    );
    assert_has(
        &read_world(include_bytes!("../../worlds/tbamud.toml")).unwrap(),
        "189 areas, 12700 rooms, 7497 mobs and 8374 objects",
    );
}

#[test]
fn a_world_reads_the_same_however_it_was_saved() {
    let clean = "[[area]]\nname = 'a'\nrooms = 3\nmobs = 2\ntheme = 'lake'\n";
    let utf16 = Vec::from_iter(
        "\u{feff}"
            .encode_utf16()
            .chain(clean.encode_utf16())
            .flat_map(u16::to_le_bytes),
    );
    for variant in [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n\r\n").into(),
        clean.to_uppercase().into(),
        utf16,
    ] {
        assert_eq!(read_world(&variant), read_world(clean.as_bytes()));
    }
}

#[test]
fn a_bad_world_is_refused_with_its_line_and_cause() {
    for (second_area, cause) in [
        (
            "name = 'a'\nrooms = 1",
            "world.toml:4: there is already an area named \"a\"",
        ),
        (
            "name = 'b'\nrooms = 0",
            "world.toml:4: \"b\" needs at least one room",
        ),
        ("name = 'b'\nrooms = -1", "world.toml:6: invalid value"),
        ("name = 'b'\nroms = 1", "world.toml:6: unknown field `roms`"),
        (
            "name = 'b'\nrooms = 1\ntheme = 'moon'",
            "world.toml:7: a theme is town",
        ),
        ("name = 'b'\nrooms = 5_000_000", "limit of 5000000 rooms"),
        (
            "name = 'b'\nrooms = 1\nmobs = 1001",
            "over 1000 mobs for each room",
        ),
        ("name = \"\\u001b[2J\"\nrooms = 1", "printable characters"),
    ] {
        let text = format!("[[area]]\nname = 'a'\nrooms = 1\n[[area]]\n{second_area}");
        assert_has(&read_world(text.as_bytes()).unwrap_err(), cause);
    }
    assert_has(&read_world(b"").unwrap_err(), "this has 0");
    for bytes in [b"\n#\xe9", b"\n#\0"] {
        assert_has(
            &read_world(bytes).unwrap_err(),
            "world.toml:2: this is not UTF-8",
        );
    }
}

#[test]
fn a_bad_config_is_refused_with_its_line_and_cause() {
    for (text, cause) in [
        (
            "[every]\ncombat = 0",
            "config:2: an interval must be at least one pulse",
        ),
        ("[every]\nkombat = 3", "config:2: unknown field `kombat`"),
        (
            "\nimmortals = ['r2d2']",
            "config:2: a name is 2 to 16 letters",
        ),
        (
            "[pulse]\nrate = 4\nRate = 5",
            "config:3: `Rate` is already given on line 2",
        ),
        (
            "console_token = s3cret",
            "config:1: `console_token ...` is not valid TOML",
        ),
        (
            "[pulse]\nrate =\u{a0}4",
            "config:2: `rate =<no-break space>4` is not valid TOML",
        ),
    ] {
        assert_has(
            &TomlFile::new("config", text)
                .parse::<Config>()
                .unwrap_err()
                .to_string(),
            cause,
        );
    }
}

#[test]
fn the_sample_config_has_the_defaults() {
    let sample: Config = TomlFile::new("sample", include_str!("../../config.toml"))
        .parse()
        .unwrap();
    let defaults = Config::default();
    assert_eq!(
        format!("{:?}", (sample.every, sample.limits)),
        format!("{:?}", (defaults.every, defaults.limits))
    );
}
