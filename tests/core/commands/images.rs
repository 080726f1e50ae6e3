//! Tests of image scaling in the core. `tests/e2e/images.test.mjs` covers the decoders.

use crate::support::{test, *};

/// Returns a file of `size` bytes for which the in-memory host returns `response`.
fn create_image(response: Value, size: usize) -> String {
    let json = response.to_string();
    json.clone() + &" ".repeat(size - json.len())
}

fn create_scalable_image(size: usize) -> String {
    create_image(json!({ "kind": "jpeg", "base64": "AAAA", "width": 4, "height": 3 }), size)
}

#[test]
fn an_image_is_scaled_only_above_512_kib_of_base64() {
    let vault = Vault::from_files([
        ("fits.png", create_scalable_image(393_216)),
        ("large.png", create_scalable_image(393_217)),
    ]);
    assert_eq!(vault.read("fits.png").images[0].1.len(), 512 << 10);
    assert_eq!(
        vault.read("large.png").assert_fields(json!({ "scaled_to": "4x3" })).images,
        [("image/jpeg", "AAAA".into())]
    );
}

#[test]
fn images_in_one_reply_share_its_budget() {
    let vault = Vault::from_files(["a.png", "b.png"].map(|path| (path, create_scalable_image(300_000))));
    let reply = vault.call("read_note", json!({ "paths": ["a.png", "b.png"] }));
    assert_eq!(reply.get_column("notes", "scaled_to"), ["4x3", "4x3"]);
}

#[test]
fn a_scaling_failure_names_its_cause() {
    let read_image = |response| Vault::from_files([("a.png", create_image(response, 400_000))]).read("a.png");
    read_image(json!({ "kind": "tooManyPixels", "width": 30_000, "height": 20_000 }))
        .assert_error("too_large")
        .assert_message_contains("30000x20000");
    read_image(json!({ "kind": "undecodable" })).assert_error("unavailable").assert_message_contains("damaged");
}
