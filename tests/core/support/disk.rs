//! Direct access to the in-memory file system, bypassing the engine.

use std::collections::BTreeMap;

use super::{MemoryHost, Node, Reply, Value, Vault, json};

/// A lossless, printable representation of every file and directory, keyed by path.
pub type Snapshot = BTreeMap<String, String>;

impl MemoryHost {
    pub fn set_identity(&self, path: &str, inode: f64, created_ms: f64) {
        let host_state = &mut *self.0.borrow_mut();
        let (_, stat) = host_state.disk.get_mut(path).unwrap();
        (stat.inode, stat.created) = (inode, created_ms);
    }

    pub fn read_bytes(&self, path: &str) -> Option<Vec<u8>> {
        match self.0.borrow().disk.get(path) {
            Some((Node::File(bytes), _)) => Some(bytes.clone()),
            _ => None,
        }
    }
}

impl Vault {
    #[track_caller]
    pub fn read_text(&self, path: &str) -> String {
        let Some(bytes) = self.host.read_bytes(path) else { panic!("no {path} among {:?}", self.list_files()) };
        String::from_utf8(bytes).unwrap()
    }

    /// Returns the paths of all files, including those in dot directories.
    pub fn list_files(&self) -> Vec<String> {
        let host_state = self.host.0.borrow();
        host_state.disk.iter().filter(|(_, (node, _))| *node != Node::Folder).map(|(path, _)| path.clone()).collect()
    }

    pub fn take_snapshot(&self) -> Snapshot {
        let describe = |node: &Node| match node {
            Node::File(bytes) if let Ok(text) = str::from_utf8(bytes) => format!("= {text}"),
            other => format!("{other:?}"),
        };
        self.host.0.borrow().disk.iter().map(|(path, (node, _))| (path.clone(), describe(node))).collect()
    }

    /// Asserts that each `(path, text)` pair in `files` matches the file system.
    #[track_caller]
    pub fn assert_files(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            assert_eq!(self.read_text(path), *text, "in {path}");
        }
    }

    /// Asserts that command `name` produces the `expected` files, and that `undo` then restores the file system.
    #[track_caller]
    pub fn assert_undoable_write(&self, name: &str, arguments: Value, expected: &[(&str, &str)]) -> Reply {
        let before = self.take_snapshot();
        let reply = self.run(name, arguments);
        self.assert_files(expected);
        self.run("undo", json!({}));
        assert_eq!(self.take_snapshot(), before, "after undo");
        reply
    }
}
