//! Reading a capture's file, and showing it.

use pulsewheel_console::{Capture, CaptureError, Error};

use crate::*;

const SAMPLE: &str = include_str!("samples/v1.capture");

fn view(capture: Capture) -> (Console, Client) {
    let console = Console::view(any_port(), capture).unwrap();
    let client = Client::of(&console);
    (console, client)
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    Capture::from_bytes(text.as_ref()).unwrap_err().to_string()
}

#[test]
fn a_view_shows_what_the_console_showed() {
    let folder = tempfile::tempdir().unwrap();
    let console = Console::start(any_port().captures(folder.path())).unwrap();
    let (live, mut crypt) = (Client::of(&console), Dungeon::named("crypt", &console));
    crypt.run(20, MARKUP, 3);
    crypt.run(1, "quake", 45);
    crypt.run(20, "think", 1);
    let answer: Value = serde_json::from_str(&live.post("/api/capture?loop=crypt", "").1).unwrap();
    let (_viewer, viewed) = view(Capture::open(answer["path"].as_str().unwrap()).unwrap());

    for path in [
        "/api/trace",
        "/api/workload",
        "/page/tables",
        "/page/pulses/21",
    ] {
        let of_crypt = format!("{path}?loop=crypt");
        assert_eq!(viewed.text(path), live.text(&of_crypt));
        assert_eq!(viewed.text(path), viewed.text(&of_crypt));
    }
    let (mut then, now) = (
        live.json("/page/live?loop=crypt"),
        viewed.json("/page/live"),
    );
    then["status"]["silent_ms"] = viewed.json("/api/status")["silent_ms"].clone();
    for part in ["status", "pulses", "slow"] {
        assert_eq!(now[part], then[part]);
    }
    assert_eq!(now["capture"]["loop"], "crypt");
}

#[test]
fn a_view_can_only_be_read() {
    let (mut console, client) = view(Capture::from_bytes(SAMPLE.as_bytes()).unwrap());
    let refused = (409, "this is a capture, which can only be read".to_owned());
    assert_eq!(client.order(json!({ "action": "freeze" })), refused);
    assert_eq!(client.post("/api/capture", ""), refused);
    assert_eq!(client.send("/page/timers", &[], None), refused);
    assert_eq!(client.send("/metrics", &[], None), refused);

    let before = client.json("/api/status");
    console.publish(&mut pulsewheel::Scheduler::<()>::new());
    let attached = console.attach_named("crypt", Dungeon::new().context());
    assert!(matches!(attached, Err(Error::ReadOnly)));
    assert_eq!(client.json("/api/status"), before);
}

#[test]
fn version_1_opens_also_as_an_editor_saves_it() {
    let pretty = format!("{:#}", SAMPLE.parse::<Value>().unwrap());
    for text in [
        SAMPLE,
        &format!("\u{feff}\r\n{}\r\n", pretty.replace('\n', "\r\n")),
    ] {
        let (_console, client) = view(Capture::from_bytes(text.as_bytes()).unwrap());
        let live = client.json("/page/live");
        assert_eq!(live["capture"]["reason"], "overflow");
        assert_eq!(live["capture"]["pulse"], live["slow"][0]["number"]);
        assert_eq!(live["slow"][0]["cause"]["name"], "earthquake");
        let tables = client.json("/page/tables");
        assert_eq!(tables["jobs"][0]["name"], "autosave");
        assert_eq!(tables["sweeps"][0]["name"], "combat");
        assert!(client.text("/api/workload").contains("mob thinks"));
    }
}

#[test]
fn other_files_are_refused_with_the_reason() {
    for other in [
        "",
        "rate = 4",
        "{}",
        r#"{"traceEvents": []}"#,
        &"[".repeat(100_000),
    ] {
        assert_eq!(refusal(other), "it is not a pulsewheel capture");
    }
    let newer = r#"{"format": "pulsewheel capture", "version": 2, "pulses": "elsewhere"}"#;
    assert!(refusal(newer).contains("version 2, from a newer release"));
    for length in (40..SAMPLE.trim_end().len()).step_by(97) {
        assert!(
            refusal(&SAMPLE.as_bytes()[..length]).contains("cut short"),
            "{length}"
        );
    }
    let altered = SAMPLE.replacen("\"work_ms\":", "\"work_ms\":null,\"x\":", 1);
    assert!(refusal(altered).contains("at line 1 column"));

    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(1 << 30).unwrap();
    assert!(matches!(Capture::open(&huge), Err(CaptureError::TooLarge)));
}

#[test]
fn wild_values_are_refused_or_shown() {
    fn scramble(value: &mut Value, random: &mut fastrand::Rng) {
        match value {
            Value::Array(items) if random.u8(..30) == 0 => items.clear(),
            Value::Array(items) => items.iter_mut().for_each(|it| scramble(it, random)),
            Value::Object(fields) => {
                let wild = fields
                    .iter_mut()
                    .filter(|(name, _)| !["version", "number", "depth"].contains(&name.as_str()));
                wild.for_each(|(_, it)| scramble(it, random));
            }
            _ if random.u8(..8) > 0 => {}
            _ if value.is_f64() => {
                *value = json!(random.choice([0.0, -1.0, 1e308, -1e308, 5e-324]))
            }
            _ if value.is_u64() => *value = json!(random.choice([0, u32::MAX.into(), u64::MAX])),
            _ => {}
        }
    }
    let mut shown = 0;
    for seed in 0..60 {
        let mut sample = SAMPLE.parse().unwrap();
        scramble(&mut sample, &mut fastrand::Rng::with_seed(seed));
        if let Ok(capture) = Capture::from_bytes(sample.to_string().as_bytes()) {
            println!("seed {seed}");
            let (_console, client) = view(capture);
            for path in [
                "/api/status",
                "/api/trace",
                "/api/workload",
                "/page/live",
                "/page/tables",
            ] {
                assert!(!client.text(path).is_empty());
            }
            shown += 1;
        }
    }
    assert!(shown > 10, "{shown}");
}
