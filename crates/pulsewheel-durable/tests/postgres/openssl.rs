//! Keys, certificates and revocation lists, made with the `openssl` command as users make them.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

pub(crate) const RSA: &str = "-algorithm RSA";
pub(crate) const P256: &str = "-algorithm EC -pkeyopt ec_paramgen_curve:P-256";
pub(crate) const P384: &str = "-algorithm EC -pkeyopt ec_paramgen_curve:P-384";
pub(crate) const ED25519: &str = "-algorithm ED25519";
pub(crate) const AUTHORITY: &str = "basicConstraints = critical, CA:TRUE";

const CA_SETTINGS: &str = "[ca]\ndefault_ca = ours\n[ours]\ndatabase = index\nnew_certs_dir = .\nrand_serial = yes
default_md = sha256\ndefault_crl_days = 1\npolicy = any\n[any]\ncommonName = supplied\n[list]\nauthorityKeyIdentifier = keyid";

/// A folder in which `NAME` has the files `NAME.key` and `NAME.crt`.
pub(crate) struct Openssl(TempDir);

impl Openssl {
    pub(crate) fn new() -> Openssl {
        let openssl = Openssl(TempDir::new().unwrap());
        openssl.write("ca.cnf", CA_SETTINGS);
        openssl
    }

    pub(crate) fn path(&self, file: &str) -> String {
        self.0.path().join(file).display().to_string()
    }

    /// The files' texts, one after another.
    pub(crate) fn read(&self, files: &str) -> String {
        let read = |file| fs::read_to_string(self.path(file)).unwrap();
        files.split(' ').map(read).collect()
    }

    pub(crate) fn write(&self, file: &str, text: &str) {
        fs::write(self.path(file), text).unwrap();
    }

    pub(crate) fn run(&self, arguments: &str) -> String {
        let mut command = Command::new("openssl");
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        let output = command.output().expect("openssl should be installed");
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "openssl {arguments}: {complaint}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Signed by itself, and so marked as an authority.
    pub(crate) fn root(&self, name: &str, key: &str, common_name: &str) {
        self.run(&format!("genpkey {key} -out {name}.key"));
        self.run(&format!(
            "req -new -x509 -text -key {name}.key -subj /CN={common_name} -out {name}.crt"
        ));
    }

    /// Signed by itself, but marked as no authority.
    pub(crate) fn pinned(&self, name: &str, common_name: &str) {
        self.request(name, P256, common_name);
        self.write("extensions", "basicConstraints = CA:FALSE");
        self.run(&format!(
            "x509 -req -in {name}.csr -signkey {name}.key -extfile extensions -out {name}.crt"
        ));
    }

    pub(crate) fn request(&self, name: &str, key: &str, common_name: &str) {
        self.run(&format!("genpkey {key} -out {name}.key"));
        self.run(&format!(
            "req -new -key {name}.key -subj /CN={common_name} -out {name}.csr"
        ));
    }

    /// With no `extensions`, OpenSSL before 3.2 makes a certificate of version 1.
    pub(crate) fn sign(&self, name: &str, issuer: &str, extensions: &str, options: &str) {
        self.write("extensions", extensions);
        let extensions = if extensions.is_empty() {
            ""
        } else {
            "-extfile extensions"
        };
        self.run(&format!(
            "x509 -req -text -in {name}.csr -CA {issuer}.crt -CAkey {issuer}.key -CAcreateserial {extensions} {options} -out {name}.crt"
        ));
    }

    pub(crate) fn issue(&self, name: &str, common_name: &str, issuer: &str, extensions: &str) {
        self.request(name, P256, common_name);
        self.sign(name, issuer, extensions, "");
    }

    /// Runs `openssl ca` once for each of the `steps`, on a new database.
    pub(crate) fn as_authority(&self, issuer: &str, steps: &[&str]) {
        self.write("index", "");
        for step in steps {
            self.run(&format!(
                "ca -batch -config ca.cnf -cert {issuer}.crt -keyfile {issuer}.key {step}"
            ));
        }
    }

    /// Changes some text in a certificate, and leaves the signature as it was.
    pub(crate) fn alter(&self, name: &str, from: &str, to: &str) {
        self.run(&format!("x509 -in {name}.crt -outform DER -out altered"));
        let mut bytes = fs::read(self.path("altered")).unwrap();
        let start = bytes
            .windows(from.len())
            .position(|text| text == from.as_bytes());
        bytes[start.unwrap()..][..from.len()].copy_from_slice(to.as_bytes());
        fs::write(self.path("altered"), bytes).unwrap();
        self.run(&format!("x509 -in altered -inform DER -out {name}.crt"));
    }
}
