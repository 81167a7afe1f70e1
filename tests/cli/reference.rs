//! The command reference and the man pages.

use crate::support::{TestHome, files_in};

fn committed_page() -> String {
    fs_err::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md")).unwrap()
}

#[test]
fn the_command_reference_is_up_to_date() {
    let run = TestHome::offline().run(["reference"]);

    assert!(
        run.success().stdout == committed_page(),
        "docs/commands.md is stale. Run: cargo run -- reference > docs/commands.md"
    );
}

#[test]
fn each_command_has_a_section_and_a_man_page_with_every_option_of_its_help() {
    let home = TestHome::offline();
    let page = home.run(["reference"]).stdout;

    home.run(["reference", "--man", "man"]).success();

    let mut man_pages = files_in(&home.work().join("man"));
    assert!(man_pages.contains_key("anyy-skills-roots-add.1"));
    for section in page.split("\n##").skip(1) {
        let name = section.lines().next().unwrap().trim_start_matches(['#', ' ']);
        let (man, _) = man_pages.remove(&format!("{}.1", name.replace(' ', "-"))).unwrap();
        let man = String::from_utf8(man).unwrap().replace("\\-", "-");
        assert!(man.contains(".SH EXAMPLES\n.nf\n"), "{name}");
        let help = home.run(name.split(' ').skip(1).chain(["-h"])).stdout;
        let (own, _) = help.split_once("Global options:").unwrap();
        let options = own.split_whitespace().filter(|it| it.starts_with("--") && *it != "--help");
        for option in options {
            assert!(section.contains(option) && man.contains(option), "{name} lacks {option}");
        }
    }
    assert!(man_pages.is_empty(), "{:?}", man_pages.keys());
}
