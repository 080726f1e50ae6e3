//! Fuzzes note text. Reads and searches must not cause an internal error, and `undo` must restore the exact bytes.
#![no_main]

use vaultwright_fuzz::{call_command, create_vault, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let vault = create_vault(&[("N.md", text)]);
    call_command(&vault, "read_note", json!({ "path": "N.md", "embeds": true }));
    call_command(&vault, "get_outline", json!({ "path": "N.md" }));
    call_command(&vault, "list_tasks", json!({}));
    call_command(&vault, "search_notes", json!({ "query": "text title" }));
    call_command(&vault, "get_context", json!({ "question": "text title" }));

    let before = vault.take_snapshot();
    let edits = [
        ("append_note", json!({ "path": "N.md", "content": "More", "position": "start" })),
        ("edit_note", json!({ "path": "N.md", "section": "Title", "new_text": "New" })),
        ("set_property", json!({ "path": "N.md", "name": "tags", "value": ["x"] })),
        ("remove_property", json!({ "path": "N.md", "name": "tags", "confirm": true })),
        ("move_note", json!({ "path": "A.md", "to": "Folder/Z z.md", "confirm": true })),
    ];
    for (name, arguments) in edits {
        call_command(&vault, name, arguments);
        if vault.take_snapshot() != before {
            vault.run("undo", json!({}));
            assert_eq!(vault.take_snapshot(), before, "after undoing {name}");
        }
    }
});
