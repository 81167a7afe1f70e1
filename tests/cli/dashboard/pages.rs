//! What pages say, and what they must never hold.

use serde_json::json;

use super::http::{FORM, Site, quoted_after};
use crate::support::{Gateway, TestHome, skill_md, write_skill};

const TABS: [&str; 5] = ["", "/files", "/inspection", "/edits", "/history"];

/// The rows that can be opened.
fn names(page: &str) -> Vec<&str> {
    page.split("id=\"skill-").skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn the_catalog_is_searched_and_filtered() {
    let home = TestHome::offline();
    for (name, text) in
        [("alpha", "Plots the TIDES"), ("tides", "Other"), ("gone", "x"), ("torn", "x")]
    {
        home.install(&home.package(name).saying(text));
    }
    write_skill(&home.work().join("root/alpha"), "alpha", "loses");
    write_skill(&home.work().join("root/far"), "far", "away");
    home.run(["skills", "roots", "add", "root"]).success();
    home.run(["skills", "disable", "tides"]).success();
    home.run(["skills", "protect", "far"]).success();
    home.run(["skills", "uninstall", "gone"]).success();
    home.edit("torn", "SKILL.md", "no frontmatter");
    let site = Site::of(home);

    for (query, expected) in [
        ("q=Tides", &["tides", "alpha"][..]),
        ("q=+plots+alp", &["alpha"]),
        ("source=external", &["far"]),
        ("state=disabled", &["tides"]),
        ("state=enabled&source=managed", &["alpha", "torn"]),
        ("state=protected", &["far"]),
        ("state=broken", &["torn"]),
        ("state=edited", &["torn"]),
        ("state=removed", &["gone"]),
    ] {
        assert_eq!(names(&site.page(&format!("/?{query}"))), expected, "{query}");
    }
    for (query, expected) in [
        ("", json!({ "edited": ["torn"], "removed": 1 })),
        ("q=gone", json!({ "edited": [], "removed": 1 })),
        ("source=external", json!({ "edited": [], "removed": 0 })),
    ] {
        assert_eq!(site.get(&format!("/counts?{query}")).json(), expected, "{query}");
    }
    assert!(site.page("/?state=shadowed").contains("Shadowed by the managed skill"));
    assert!(site.page("/skills/gone").contains("Restore"));
    assert!(!site.page("/skills/far").contains("Uninstall"));
    assert!(site.page("/skills/torn/edits").contains("no frontmatter"));
}

#[test]
fn long_lists_come_in_pages_that_leave_nothing_out() {
    let home = TestHome::offline();
    let zips = Vec::from_iter((0..60).map(|number| home.package(&format!("s{number:02}")).zip()));
    home.run(["skills", "install"].into_iter().chain(zips.iter().map(String::as_str))).success();
    let site = Site::of(home);
    for action in ["disable", "enable"].repeat(30) {
        site.post(&format!("/api/skills/s00/{action}"), "", "").is(200);
    }

    let pages = ["/", "/?page=2", "/?page=9"].map(|it| site.page(it));
    assert_eq!(pages.each_ref().map(|it| names(it).len()), [50, 11, 11]);
    assert_eq!(names(&pages[1])[0], "s50");

    let newest = site.page("/activity");
    let older = site.page(&format!("/activity?from={}", quoted_after(&newest, "activity?from=")));
    for (at, operation) in site.home.operations().iter().enumerate() {
        let id = format!(">{}<", &operation["id"].as_str().unwrap()[..8]);
        assert_eq!((newest.contains(&id), older.contains(&id)), (at < 50, at >= 50));
    }
    assert!(!site.page("/skills/s00/history").contains("id=\"v1\""));
    assert!(site.page("/skills/s00/history").contains(">1–50<"));
    let last = site.page("/skills/s00/history?page=2");
    assert!(last.contains("id=\"v1\"") && last.contains("51–61 of 61"));
}

#[test]
fn a_local_file_never_shows() {
    let site = Site::new();
    let package = site.home.package("notes").file(".env", "KEY=\n").file(".gitignore", "*.key\n");
    site.home.install(&package);
    for path in [".env", ".env.local", "mine.key"] {
        site.home.edit("notes", path, "KEY=hunter2\n");
        site.get(&format!("/skills/notes/files?path={path}")).is(403);
    }
    site.home.edit("notes", "draft.md", "an edit");

    let paths =
        TABS.into_iter().chain(["/diff?from=v1&to=disk", "/rollback?to=v1", "/files?path=.env"]);
    let mut pages = Vec::from_iter(paths.map(|it| site.get(&format!("/skills/notes{it}")).text));
    pages.push(site.upload("/install/preview", &package, &[]).is(200).text);
    pages.push(site.page("/api/status"));
    for page in pages {
        assert!(
            ["hunter2", ".env.local", "mine.key"].iter().all(|it| !page.contains(it)),
            "{page}"
        );
    }
}

#[test]
fn markup_in_a_skill_stays_text_on_every_page() {
    let site = Site::new();
    let bad = "<evil a=\"b\">";
    let body = format!(
        "{bad}\n\nx {bad} `{bad}`\n\n```{bad}\ncurl https://example.com/{bad}\n```\n\n# {bad}\n\n\
         [a](javascript:evil) [b](http://127.0.0.1:1/evil) [c](//example.com/evil) \
         [d](https://example.com/\"evil=\"1 '{bad}') ![{bad}](https://example.com/a.png)\n\n\
         <!-- told in secret -->\n\n[//]: # (also in secret)\n\n| a |\n|:-:|\n| b\u{202e} |\n"
    );
    let package = site.home.package("notes").file("SKILL.md", skill_md("notes", bad) + &body);
    let package = package.file(&format!("{bad}.html"), bad);
    site.home.install(&site.home.package("notes"));
    let mut pages = vec![site.upload("/install/preview", &package, &[]).is(200).text];
    site.upload("/api/skills", &package, &[("force", "true"), ("message", bad)]).is(200);
    site.home.edit("notes", "more.svg", bad);

    let others = ["/diff", "/rollback", "/files?path=more.svg"];
    pages.extend(TABS.iter().chain(&others).map(|it| site.page(&format!("/skills/notes{it}"))));
    let lists = ["/", "/activity", "/activity/library", "/?q=%22%3E%3Cevil"];
    pages.extend(lists.map(|it| site.page(it)));
    for page in &pages {
        for active in [
            "<evil",
            "\"evil",
            "<img",
            "href=\"javascript",
            "href=\"http:",
            "href=\"//",
            " style=",
            "\u{202e}",
        ] {
            assert!(!page.contains(active), "{active} in {page}");
        }
    }
    assert!(["told in secret", "also in secret", "U+202E"].iter().all(|it| pages[1].contains(it)));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = skill_md("notes", "first") + "\n# Title\n\n```sh\necho hi\n```\n";
    let site = Site::new();
    let prose = |text: &str| {
        site.home.install(&site.home.package("notes").file("SKILL.md", text));
        let page = site.page("/skills/notes");
        page[page.find("<article").unwrap()..page.find("</article>").unwrap()].to_owned()
    };

    let clean = prose(&text);

    assert!(clean.contains("<h2>Title</h2>") && clean.contains(">echo</span>"), "{clean}");
    assert_eq!(prose(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), clean);
}

#[test]
fn a_huge_file_and_its_diff_make_small_pages_that_say_so() {
    let site = Site::with_notes();
    let lines: String = (1..=150_000).map(|number| format!("print({number})\n")).collect();
    let package = site.home.package("notes").file("many.py", lines);
    site.home.install(&package.file("one.js", "x".repeat(8 << 20)));

    for (path, says) in [
        ("files?path=many.py", "Part 1 of 75"),
        ("files?path=many.py&line=100000", "print(100000)"),
        ("files?path=many.py&line=2001", "print(2001)"),
        ("files?path=one.js", "left uncoloured"),
        ("diff?from=v2&to=v3", "149,000 more changed lines are not shown"),
        ("diff?from=v2&to=v3&path=many.py", "146,000 more changed lines"),
    ] {
        let page = site.page(&format!("/skills/notes/{path}"));
        assert!(page.contains(says) && page.len() < 1 << 20, "{path}: {} bytes", page.len());
    }
}

#[test]
fn a_revision_that_was_rolled_back_is_drawn_as_a_branch_off_its_parent() {
    let site = Site::with_notes();
    site.home.run(["skills", "rollback", "notes"]).success();
    site.home.install(&site.home.package("notes").saying("third"));

    let page = site.page("/skills/notes/history");

    let rows = ["v3", "v2", "v1"].map(|id| {
        let row = page.split_once(&format!("id=\"{id}\"")).unwrap().1;
        let drawing = row.split("</svg>").next().unwrap();
        (quoted_after(drawing, "<circle cx=\""), drawing.contains("<path"))
    });
    assert_eq!(rows, [("8".into(), false), ("24".into(), true), ("8".into(), false)]);
}

#[test]
fn a_folder_that_was_dropped_in_can_be_taken_over() {
    let home = TestHome::offline();
    home.install(&home.package("notes"));
    write_skill(&home.checkout("mine"), "mine", "by hand");
    let site = Site::of(home);
    assert!(site.page("/skills/mine").contains("action=\"api/skills/mine/save\""));

    site.post("/api/skills/mine/save", FORM, "").is(200);

    assert_eq!(site.home.skill("mine")["source"], "managed");
    assert!(!site.page("/skills/mine").contains("Take over"));
}

#[test]
fn what_markdown_would_leave_out_is_shown_where_it_stands() {
    let site = Site::new();
    let body = "\n| a |\n|:-:|\n| b | one |\n\n[x]: /a\n[x]: /b 'two'\n\n> - [y]:\n>   /three\n\n\
                [](four.md) [Docs](https://example.com/five) <https://example.com/six>\n\n\
                1. **Plain** \\* &amp; ~~so~~\n\n   ```sh\n   ls\n   ```\n\nEnd\n===\n\n---\n";
    site.home.install(&site.home.package("notes").file("SKILL.md", skill_md("notes", "x") + body));

    let page = site.page("/skills/notes");

    let shown = page.split("class=\"literal\">").skip(1).map(|it| it.split('<').next().unwrap());
    let expected = [
        "one",
        "[x]: /a",
        "[x]: /b 'two'",
        "&gt; - [y]:",
        "&gt;   /three",
        "(four.md)",
        "(https://example.com/five)",
    ];
    assert_eq!(Vec::from_iter(shown), expected);
}

#[test]
fn a_file_of_millions_of_lines_is_compared_between_its_first_and_last_difference() {
    let site = Site::new();
    let (same, many) = ("\n".repeat(600_000), "a\n".repeat(1_000_001));
    for middle in ["one\n", "two\n", &many] {
        let text = format!("{same}{middle}end\n{}", &same[..10]);
        site.home.install(&site.home.package("notes").file("data", text));
    }

    let [small, large] =
        ["from=v1&to=v2", "from=v2&to=v3"].map(|it| site.page(&format!("/skills/notes/diff?{it}")));

    for page in [&small, &large] {
        assert!(page.contains("class=\"old\" data-number=\"600001\""));
        assert!(page.contains("class=\"new\" data-number=\"600001\""));
        assert!(page.contains(">−1<") && page.contains("class=\"same\" data-number=\"599998\""));
    }
    assert!(small.contains(">+1<") && small.contains("data-number=\"600004\""));
    assert!(large.contains(">+1,000,001<"));
}

#[test]
fn a_rollback_to_where_a_skill_already_is_is_offered_only_if_it_has_edits() {
    let site = Site::with_notes();
    let page = || site.page("/skills/notes/rollback?to=v2");
    assert!(page().contains("notes is already at v2") && !page().contains("Roll back to"));

    site.home.edit("notes", "draft.md", "unsaved");

    assert!(page().contains("Roll back to v2"));
}

#[test]
fn a_date_is_read_in_the_zone_that_the_gateway_was_started_in() {
    let home = TestHome::offline();
    let mut anyy = home.program(env!("CARGO_BIN_EXE_anyy"));
    anyy.env("TZ", "JST-9");
    let site = Site { gateway: Gateway::start(anyy), home };

    let page = site.page("/activity/library?at=2027-01-31");

    assert!(page.contains("2027-01-31T14:59:59") && page.contains("31 Jan 2027, 23:59"), "{page}");
}
