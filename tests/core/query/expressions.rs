//! Tests of each function and operator of the expression language.

use super::evaluate_expression;
use crate::support::{test, *};

const NOTE: &str = "---\nprice: 12.5\nstatus: Todo\ndue: 2027-03-15\nblank:\ntags: [work/deep]\nup: '[[B|Bee]]'\n\
    two words: 2\nmap: {a: 1, b: [2]}\n---\n#home [[Gone]] ![[p.png]]\n";

fn create_vault() -> Vault {
    let vault = Vault::new(&[("A.md", NOTE), ("F/G/B.md", "---\nk: 7\n---\n[[A]]"), ("p.png", "png")]);
    vault.host.set_clock(parse_timestamp_ms("2027-03-10T22:30:00"), 120);
    vault
}

/// Asserts each line of `table`, which has the form `expression => JSON` or `expression => !error fragment`.
#[track_caller]
fn assert_results(table: &str) {
    let vault = create_vault();
    let find_mismatch = |line: &str| {
        let (expression, expected) = line.trim().split_once(" => ").unwrap();
        let reply = evaluate_expression(&vault, expression);
        let is_match = match expected.strip_prefix('!') {
            Some(fragment) => reply.is_error && reply.json["message"].as_str().unwrap().contains(fragment),
            None => reply.json["rows"][0]["values"] == json!([serde_json::from_str::<Value>(expected).unwrap()]),
        };
        (!is_match).then(|| format!("{line}, but got {}", reply.json))
    };
    let mismatches: Vec<String> = table.trim().lines().filter_map(find_mismatch).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn evaluates_operators() {
    assert_results(
        r#"
        [1 + 2 * 3, (1 + 2) * 3, 7 / 2, 7 % 4, 9 - 3 - 2, -price, 2 - -1] => [7, 9, 3.5, 3, 4, -12.5, 3]
        [1 < 2, 2 <= 2, 1 > 2, 1 >= 2, 1 == 1, 1 != 1] => [true, true, false, false, true, false]
        [!true, true && false, false || true, true || false && false] => [false, false, true, true]
        [false && number("x"), true || number("x")] => [false, true]
        ["a" + 1, 1 + "a", 'it\'s', "a" < "b", "a" == "A"] => ["a1", "1a", "it's", true, false]
        [missing + 1, missing == null, blank == null, missing.lower()] => [null, true, true, null]
        [[1, 2] == [1, 2], [1, 2] == [2, 1], [1, 2][1], [1][5]] => [true, false, 2, null]
        true * 2 => !Invalid operator between Boolean and Number
        "#,
    );
}

#[test]
fn evaluates_global_functions() {
    assert_results(
        r#"
        escapeHTML("<a b='c'>&") => "&lt;a b=&#39;c&#39;&gt;&amp;"
        [html("<b>"), icon("plus"), image("p.png")] => ["<b>", "plus", "![[p.png]]"]
        image("https://example.com/p.png") => "![](https://example.com/p.png)"
        [if(price, 1, number("x")), if(0, 1, 2), if("", 1)] => [1, 2, null]
        [link("B"), link("[[B]]", "b"), link(file)] => ["[[B]]", "[[B|b]]", "[[A.md]]"]
        [file("B").path, file(link("B")).path, file("Gone")] => ["F/G/B.md", "F/G/B.md", null]
        [list(1), list([1]), max(1, 3, 2), min(2, 1)] => [[1], [1], 3, 1]
        [number("3.4"), number(true), number(date("1970-01-02 02:00:00"))] => [3.4, 1, 86400000]
        [now(), today()] => ["2027-03-11T00:30:00", "2027-03-11"]
        number("x") => !Unable to parse "x" as a number
        number("nan") => !Unable to parse
        date("soon") => !Unable to parse
        duration("long") => !Unable to parse
        if(1) => !does not take 1 arguments
        "#,
    );
}

#[test]
fn evaluates_methods_of_all_types() {
    assert_results(
        r#"
        [1.isTruthy(), 0.isTruthy(), "".isTruthy(), missing.isTruthy()] => [true, false, false, false]
        [123.toString(), true.toString(), [1, 2].toString()] => ["123", "true", "1, 2"]
        [1.isType("number"), due.isType("date"), up.isType("link"), 1.isType("list")] => [true, true, true, false]
        [missing.isEmpty(), "".isEmpty(), [].isEmpty(), 0.isEmpty(), due.isEmpty()] => [true, true, true, false, false]
        "#,
    );
}

#[test]
fn evaluates_date_and_duration_methods() {
    assert_results(
        r#"
        [due.year, due.month, due.day] => [2027, 3, 15]
        [date("2025-05-27 01:02:03")].map([value.hour, value.minute, value.second, value.millisecond]) => [[1, 2, 3, 0]]
        [now().date(), now().time(), due.format("DD.MM.YYYY")] => ["2027-03-11", "00:30:00", "15.03.2027"]
        [due.relative(), (now() - "3h").relative()] => ["in 4 days", "3 hours ago"]
        date("2024-12-01") + "1M" + "4h" + "3m" => "2025-01-01T04:03:00"
        [date("2024-01-31") + "1 month", due - "1y", due + "2 weeks"] => ["2024-02-29", "2026-03-15", "2027-03-29"]
        [due + duration("1d") * 2, due + "30s"] => ["2027-03-17", "2027-03-15T00:00:30"]
        [(due - today()).days, number((now() + "1d") - now()), due > now(), due == "2027-03-15"] => [4, 86400000, true, true]
        number(due.format("YYYY")) + 1 => 2028
        date(due.format("YYYY-MM") + "-01").format("DD") => "01"
        due + "999999999y" => !out of range
        2 * duration("1h") => !Invalid operator
        "#,
    );
}

#[test]
fn evaluates_string_methods() {
    assert_results(
        r#"
        ["hello".length, "hello".contains("ell"), "hello".contains("ELL")] => [5, true, false]
        ["hi".containsAll("h", "i"), "hi".containsAll("h", "x"), "hi".containsAny("x", "i")] => [true, false, true]
        ["hi".startsWith("h"), "hi".endsWith("h"), "Hé".lower(), " a ".trim()] => [true, false, "hé", "a"]
        ["a,b,c".replace(",", "-"), "a,b,c".replace(/,/, "-"), "a,b,c".replace(/,/g, "-")] => ["a-b-c", "a-b,c", "a-b-c"]
        "Jo Li".replace(/(\w+) (\w+)/, "$2_$1 $& $") => "Li_Jo Jo Li $"
        ["12".repeat(2), "héllo".reverse(), "hello world".title()] => ["1212", "olléh", "Hello World"]
        ["héllo".slice(1, 4), "hello".slice(-2), "hello".slice(4, 1)] => ["éll", "lo", ""]
        ["a,b,c".split(",", 2), "a1b".split(/\d/), "ab".split("")] => [["a", "b"], ["a", "b"], ["a", "b"]]
        [/^a/.matches("ab"), /^A/.matches("ab"), /^A/i.matches("ab"), /[/]/.matches("/")] => [true, false, true, true]
        "#,
    );
}

#[test]
fn evaluates_number_methods() {
    assert_results(
        r#"
        [(-5).abs(), 2.1.ceil(), 2.9.floor(), 2.5.round(), (-2.5).round(), 2.3333.round(2)] => [5, 3, 2, 3, -2, 2.33]
        [3.14159.toFixed(2), 2.5.toFixed(0), 1.toFixed(1), 1.5.round(400)] => ["3.14", "3", "1.0", 1.5]
        1.lower() => !Cannot find function "lower()" on type Number
        "#,
    );
}

#[test]
fn evaluates_list_and_object_methods() {
    assert_results(
        r#"
        [[1, 2].length, [1, 2].contains(2), [1, 2].containsAll(2, 3), [1, 2].containsAny(2, 3)] => [2, true, false, true]
        [[1, 2, 3].filter(value > 1 && index < 2), [1, 2].map(value + index)] => [[2], [1, 3]]
        [[1, 2], [3]].map(value.map(value * 2).length + value.length) => [4, 2]
        [1, "a", 3].filter(value.isType("number")).reduce(if(acc == null || value > acc, value, acc), null) => 3
        [[1, [2, 3]].flat(), [1, 2].join("-"), [1, 2].reverse(), [1, 2, 3].slice(1, 2)] => [[1, 2, 3], "1-2", [2, 1], [2]]
        [[10, 9, -1].sort(), ["c", "a"].sort(), [1, 2, 2].unique()] => [[-1, 9, 10], ["a", "c"], [1, 2]]
        [map.keys(), map.values(), map.isEmpty(), map.a, map["b"][0]] => [["a", "b"], [1, [2]], false, 1, 2]
        [note.price, note["two words"], file.properties.status, this.status] => [12.5, 2, "Todo", "Todo"]
        "#,
    );
}

#[test]
fn evaluates_file_and_link_methods() {
    assert_results(
        r##"
        [file.name, file.basename, file.path, file.ext, file.file.path] => ["A", "A", "A.md", "md", "A.md"]
        [file("B").folder, file("p.png").name, file("p.png").size] => ["F/G", "p.png", 3]
        [file.ctime, file.mtime] => ["2027-03-10T14:00:00", "2027-03-10T14:00:00"]
        [file.tags.sort(), file.links.length, file.embeds.length] => [["#home", "#work/deep"], 3, 1]
        file.backlinks.map(value.asFile().path) => ["F/G/B.md"]
        [file.hasTag("x", "work"), file.hasTag("#HOME"), file.hasTag("wor"), tags.contains("work")] => [true, true, false, true]
        [file.hasLink("B"), file.hasLink(file("B")), file.hasLink("Gone"), file.hasLink("A")] => [true, true, true, false]
        [file.hasProperty("blank"), file.hasProperty("x")] => [true, false]
        ["F", "F/G/", "G", "F/G/B"].map(file("B").inFolder(value)) => [true, true, false, false]
        [up, file.asLink("a"), up.asFile().properties.k, up.linksTo(file)] => ["[[B|Bee]]", "[[A.md|a]]", 7, true]
        [up == link("F/G/B"), up == file("B"), up == this, link("A") == this] => [true, true, false, true]
        [link("Gone") == link("Gone"), link("Gone") == link("Lost")] => [true, false]
        file.colour => !Cannot find "colour"
        "##,
    );
}
