use super::*;

#[test]
fn old_captures_and_leftovers_go_and_other_files_stay() {
    let (folder, config) = capturing();
    let others = [
        "notes.txt",
        "keep-2020-01-01T00-00-00.000000Z-request.capture",
        "2020-01-01T00-00-00.000000Z-request (1).capture",
        "2020-01-01T00-00-00Z-request.capture",
        ".pulsewheel-in-use.capture-part",
    ];
    let old = (10..22).map(|day| format!("2020-01-{day}T00-00-00.000000Z-request.capture"));
    let leftover = ".pulsewheel-x1y2z3.capture-part";
    for name in old.chain(others.map(String::from)).chain([leftover.into()]) {
        fs::write(folder.path().join(name), "{").unwrap();
    }
    let in_use = fs::File::open(folder.path().join(others[4])).unwrap();
    in_use.lock().unwrap();

    let console = Console::start(config).unwrap();
    eventually(|| files(&folder, leftover).is_empty().then_some(()));
    assert_eq!(Client::of(&console).post("/api/capture", "").0, 200);
    assert!(others.iter().all(|name| folder.path().join(name).exists()));
    assert_eq!(files(&folder, "").len(), others.len() + 8);
    assert_eq!(
        [14, 15].map(|day| files(&folder, &format!("2020-01-{day}")).len()),
        [0, 1]
    );
}

#[test]
fn a_folder_that_cannot_be_made_harms_nothing_and_is_tried_again() {
    let parent = tempdir().unwrap();
    let obstacle = parent.path().join("logs");
    fs::write(&obstacle, "").unwrap();
    let mut dungeon = Dungeon::new();
    let client = dungeon.watch(any_port().captures(obstacle.join("captures")));
    dungeon.run(3, "think", 1);
    let (status, why) = client.post("/api/capture", "");
    assert!(
        status == 500 && why.starts_with("the capture cannot be written: "),
        "{why}"
    );

    fs::remove_file(&obstacle).unwrap();
    assert_eq!(client.post("/api/capture", "").0, 200);
    assert_eq!(captured(obstacle.join("captures"), "")["status"]["tick"], 3);
}
