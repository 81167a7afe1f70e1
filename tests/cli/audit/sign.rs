use anyy_library::{Export, SigningKey};
use ssh_key::private::Ed25519Keypair;
use ssh_key::{Cipher, Kdf, LineEnding, PrivateKey};

use super::{export, golden, history, put, rezip, unzip};
use crate::support::TestHome;

/// What OpenSSH 9.2 made of the golden export, with a key of its own.
const OPENSSH_KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKKXej8pjtu2q7ztB7TUw40khkr1HwxHCPyXV3YsBDqR";
const OPENSSH_SIGNATURE: &str = "\
-----BEGIN SSH SIGNATURE-----
U1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAgopd6PymO27arvO0HtNTDjSSGSv
UfDEcI/JdXdiwEOpEAAAAEZmlsZQAAAAAAAAAGc2hhNTEyAAAAUwAAAAtzc2gtZWQyNTUx
OQAAAEC6zRhHAvwhg8HD+G8FrZsdMsO7p/AwyI8DJV8w7xRFJiJs3S2zaCBwEk7TMyy8Z4
++cmRmLDGa5eC/dcCOy1sF
-----END SSH SIGNATURE-----
";

fn key(seed: u8) -> PrivateKey {
    Ed25519Keypair::from_seed(&[seed; 32]).into()
}

fn public(seed: u8) -> String {
    key(seed).public_key().to_openssh().unwrap()
}

/// A profile, with `a.zip` signed by the first key.
fn signed() -> TestHome {
    let home = history();
    export(
        &home,
        "a.zip",
        &["--sign", put(&home, "key", key(1).to_openssh(LineEnding::LF).unwrap())],
    );
    home
}

fn verify<'a>(home: &TestHome, signers: &str) -> [&'a str; 5] {
    ["audit", "verify", "a.zip", "--signers", put(home, "signers", signers)]
}

#[test]
fn a_signature_is_detached_and_names_its_signer() {
    let home = signed();
    let signers = format!(
        "\u{feff}# team\r\n\r\nother@example.com {}\r\n  signer@example.com\t{} a comment\r\n",
        public(2),
        public(1)
    );

    let verified = home.json(verify(&home, &signers));

    assert_eq!(verified["signer"]["principals"], "signer@example.com");
    assert!(fs_err::read(home.work().join("a.zip")).unwrap() == export(&home, "b.zip", &[]));
    assert_eq!(
        home.json(["audit", "verify", "a.zip"])["notices"][0]["code"],
        "signature_not_checked"
    );
}

#[test]
fn a_signature_that_openssh_made_is_accepted_even_with_windows_line_ends() {
    let home = golden::home();
    export(&home, "a.zip", &[]);
    put(&home, "a.zip.sig", OPENSSH_SIGNATURE.replace('\n', "\r\n"));

    let verified = home.json(verify(&home, &format!("signer {OPENSSH_KEY}")));

    assert_eq!(verified["signer"]["principals"], "signer");
}

#[test]
fn a_signers_options_limit_its_key() {
    let home = signed();
    let line = |options: &str| format!("\"Two Words\" {options} {}", public(1));
    for options in
        [r#"Namespaces="git,fi*""#, r#"valid-after="20270105",valid-before="202701050907Z""#]
    {
        assert_eq!(home.json(verify(&home, &line(options)))["signer"]["principals"], "Two Words");
    }
    for options in [
        r#"namespaces="git""#,
        r#"valid-after="20270106""#,
        r#"valid-before="20270105""#,
        "cert-authority",
    ] {
        home.refuses("unknown_signer", verify(&home, &line(options)));
    }
    for signers in [line("restrict"), line(r#"valid-before="soon""#), public(1)] {
        assert!(home.refuses("invalid_signers", verify(&home, &signers)).contains("line 1"));
    }
}

#[test]
fn another_key_another_file_or_no_signature_fails() {
    let home = signed();
    home.refuses("unknown_signer", verify(&home, &format!("other {}", public(2))));

    let signers = format!("signer {}", public(1));
    put(&home, "a.zip", rezip(&unzip(&export(&home, "b.zip", &[]))));
    home.refuses("invalid_signature", verify(&home, &signers));

    fs_err::remove_file(home.work().join("a.zip.sig")).unwrap();
    home.refuses("no_signature", verify(&home, &signers));
}

#[test]
fn a_key_that_cannot_sign_is_refused_before_anything_is_written() {
    let home = history();
    let kdf = Kdf::Bcrypt { salt: vec![0; 16], rounds: 1 };
    let locked = key(1).encrypt_with(Cipher::Aes256Ctr, kdf, 1, "passphrase").unwrap();
    let locked = put(&home, "locked", locked.to_openssh(LineEnding::LF).unwrap());
    let public = put(&home, "key.pub", public(1));
    for (code, key) in
        [("needs_passphrase", locked), ("invalid_key", public), ("invalid_key", "absent")]
    {
        home.refuses(code, ["audit", "export", "-o", "a.zip", "--sign", key]);
    }
    let sign = Some(SigningKey { path: locked.into(), passphrase: Some("wrong".into()) });
    let export = Export { output: "a.zip".into(), until: None, with_snapshots: false, sign };
    assert_eq!(home.client().send(export).unwrap_err().code(), "wrong_passphrase");
    home.refuses("invalid_output", ["audit", "export", "-o", locked, "--sign", locked]);
    assert!(!home.work().join("a.zip").exists());
}
