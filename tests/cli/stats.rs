//! `store stats`.

use serde_json::json;

use crate::support::damage::{records, two_versions};
use crate::support::{TestHome, files_in};

#[test]
fn stats_account_for_every_byte_and_put_the_largest_first() {
    let home = TestHome::new();
    two_versions(&home);

    let stats = home.json(["store", "stats"]);

    let on_disk: usize = files_in(&home.profile()).values().map(|(bytes, _)| bytes.len()).sum();
    assert_eq!(
        (&stats["bytes"]["total"], &stats["bytes"]["log"]),
        (&json!(on_disk), &json!(home.log().len()))
    );
    let objects: usize = records(&home.log(), b'O').iter().map(ExactSizeIterator::len).sum();
    let stored =
        stats["skills"].as_array().unwrap().iter().map(|it| it["stored"].as_u64().unwrap());
    assert_eq!(stored.sum::<u64>(), objects as u64);
    assert_eq!(
        (&stats["skills"][0]["name"], &stats["skills"][0]["revisions"]),
        (&json!("notes"), &json!(2))
    );
    let largest = &stats["largest_files"][0];
    assert_eq!((&largest["path"], &largest["versions"]), (&json!("data"), &json!(2)));
}
