//! Someone with a home folder and an environment of their own, who connects with us and with `psql`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};
use std::{env, process};

use pulsewheel_durable::postgres::SimpleQueryMessage;
use tempfile::TempDir;

use crate::cluster::PASSWORD;
use crate::*;

const URL: &str = "PULSEWHEEL_TEST_URL";
const QUESTION: &str = "PULSEWHEEL_TEST_QUESTION";

/// The answer to the user's question, or some words of our error.
pub(crate) type Expected<'a> = Result<&'a str, &'a str>;
pub(crate) type Variables<'a> = &'a [(&'a str, &'a str)];

pub(crate) struct User {
    home: TempDir,
    question: &'static str,
}

impl User {
    /// `question` is a query for one value.
    pub(crate) fn asking(question: &'static str) -> User {
        let home = TempDir::new().unwrap();
        fs::create_dir(home.path().join(".postgresql")).unwrap();
        User { home, question }
    }

    /// Writes a private file in the home folder.
    pub(crate) fn keep(&self, name: &str, text: &str) {
        let path = self.home.path().join(name);
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, Permissions::from_mode(0o600)).unwrap();
    }

    #[track_caller]
    pub(crate) fn both_get(&self, url: &str, variables: Variables<'_>, expected: Expected<'_>) {
        self.we_get(url, variables, expected);
        self.psql_gets(url, variables, expected.ok());
    }

    #[track_caller]
    pub(crate) fn we_get(&self, url: &str, variables: Variables<'_>, expected: Expected<'_>) {
        let mut command = this_test("user::a_variable_that_cannot_be_honoured_is_refused_by_name");
        command.env(URL, url).env(QUESTION, self.question);
        let Output { status, stderr, .. } = self.run(command, variables);
        let said = String::from_utf8(stderr).unwrap();
        let is_right = match expected {
            Ok(answer) => status.success() && said == answer,
            Err(words) => status.code() == Some(1) && said.contains(words),
        };
        assert!(
            is_right,
            "{url} {variables:?}: expected {expected:?}, got {said}"
        );
        assert!(!said.contains(PASSWORD), "{said}");
    }

    #[track_caller]
    pub(crate) fn psql_gets(&self, url: &str, variables: Variables<'_>, expected: Option<&str>) {
        let mut command = Command::new(psql());
        command
            .env_clear()
            .args(["-XAtw", "-c", self.question, url]);
        let output = self.run(command, variables);
        let answer = str::from_utf8(&output.stdout).unwrap().trim_end();
        let complaint = String::from_utf8_lossy(&output.stderr);
        let answer = output.status.success().then_some(answer);
        assert_eq!(answer, expected, "psql {url} {variables:?}: {complaint}");
    }

    fn run(&self, mut command: Command, variables: Variables<'_>) -> Output {
        command
            .env("HOME", self.home.path())
            .envs(variables.iter().copied());
        command.output().unwrap()
    }
}

/// The one beside the server's programs, since Debian's usual one is a slow script.
fn psql() -> std::path::PathBuf {
    let path = env::var_os("PATH").unwrap();
    let mut programs = env::split_paths(&path).map(|folder| folder.join("psql"));
    let found = programs.find(|psql| psql.exists() && psql.with_file_name("initdb").exists());
    found.expect("psql should be beside initdb on the PATH; use .ci/with-postgres")
}

/// Runs one test alone, in a process with no environment.
pub(crate) fn this_test(name: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command
        .env_clear()
        .args([name, "--exact", "--include-ignored", "--nocapture"]);
    command
}

fn ask(url: &str, question: &str) -> Result<String, Error> {
    let messages = Store::open(url)?.postgres()?.simple_query(question)?;
    let answers = messages.iter().filter_map(|message| match message {
        SimpleQueryMessage::Row(row) => row.get(0),
        _ => None,
    });
    Ok(answers.collect())
}

/// It is also what runs in a [`User`]'s child process.
#[test]
fn a_variable_that_cannot_be_honoured_is_refused_by_name() {
    if let (Ok(url), Ok(question)) = (env::var(URL), env::var(QUESTION)) {
        let answer = ask(&url, &question);
        match &answer {
            Ok(answer) => eprint!("{answer}"),
            Err(error) => eprint!("{error}\n{error:?}"),
        }
        process::exit(answer.is_err().into());
    }
    let (user, server) = (User::asking(""), dialing::Silent::at_once());
    let url = format!("postgres://game@127.0.0.1:{}/game", server.port());
    for (variable, value) in [
        ("PGCHANNELBINDING", "always"),
        ("PGGSSENCMODE", "require"),
        ("PGREQUIREAUTH", "scram-sha-256"),
        ("PGREQUIRESSL", "yes"),
        ("PGSSLCERT", "missing.crt"),
        ("PGSSLCERTMODE", "require"),
        ("PGSSLCRL", "without-roots.crl"),
        ("PGSSLCRLDIR", "without-roots"),
        ("PGSSLMAXPROTOCOLVERSION", "TLSv1.1"),
        ("PGSSLMINPROTOCOLVERSION", "TLSv1.4"),
        ("PGSSLMODE", "verify"),
        ("PGSSLNEGOTIATION", "direct"),
        ("PGSSLROOTCERT", "missing.crt"),
    ] {
        user.we_get(&url, &[(variable, value)], Err(variable));
    }
    let socket = format!("postgres:///game?host={}", user.home.path().display());
    user.we_get(
        &socket,
        &[("PGREQUIREPEER", "postgres")],
        Err("PGREQUIREPEER"),
    );
    assert_eq!(server.hung_up_callers(), 0);
}
