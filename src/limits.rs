//! The core's size and nesting limits. `docs/limits.md` explains them.

/// A larger file is listed as unreadable.
pub const MAX_FILE_BYTES: u32 = 32 << 20;
/// A longer line can be read, but is neither parsed nor searched.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The maximum size of an image file that is decoded for scaling.
pub const MAX_IMAGE_BYTES: u32 = 50_000_000;
/// This limit rejects decompression bombs and admits a 64-megapixel photo.
pub const MAX_IMAGE_PIXELS: u32 = 70_000_000;
/// The base64 length of one image in a reply.
pub const MAX_IMAGE_BASE64_BYTES: u32 = 512 << 10;
/// The base64 length of all images in a reply. With `MAX_REPLY_CHARS` of text, the reply stays under Claude Desktop's 1
/// MB.
pub const MAX_REPLY_IMAGE_BASE64_BYTES: u32 = 750_000;
pub const MAX_REPLY_CHARS: usize = 60_000;
/// The text or list in a reply has at most this length. The rest of `MAX_REPLY_CHARS` is reserved for other fields.
pub const MAX_TEXT_CHARS: usize = MAX_REPLY_CHARS - 8_000;
pub const MAX_LIST_ITEMS: usize = 1_000;
pub const MAX_PATHS_PER_READ: usize = 50;
pub const MAX_PATH_BYTES: usize = 4_096;
pub const MAX_YAML_DEPTH: usize = 64;
/// The maximum number of bytes that alias expansion may add to a YAML document.
pub const MAX_YAML_ALIAS_BYTES: usize = 1 << 20;
pub const MAX_QUERY_BYTES: usize = 8_192;
pub const MAX_QUERY_DEPTH: usize = 32;
/// The size of a compiled regular expression.
pub const MAX_REGEX_BYTES: usize = 256 << 10;
/// The timeout for the text scan of one search.
pub const SCAN_TIMEOUT_MS: f64 = 3_000.0;
/// The maximum duration of a scan slice, which also bounds the time spent on one file.
pub const MAX_SCAN_SLICE_MS: f64 = 1_000.0;
/// The maximum number of bytes that one change may add across all of its notes.
pub const MAX_ADDED_BYTES: usize = 64 << 20;
/// The maximum length of the new name of a tag or heading, which is copied to every reference.
pub const MAX_NAME_BYTES: usize = 1_024;
pub const MAX_BATCH_STEPS: usize = 1_000;
pub const MAX_JOURNAL_DAYS: f64 = 30.0;
pub const MAX_JOURNAL_BYTES: f64 = 256e6;
pub const MAX_JOURNAL_CHANGES: usize = 5_000;
pub const MAX_CARDS_PER_CALL: usize = 2_000;
/// The maximum number of days until an exam.
pub const MAX_PLAN_DAYS: usize = 3_660;
/// The maximum number of pending proposals for each client.
pub const MAX_PENDING_PROPOSALS: usize = 200;
pub const MAX_PROPOSAL_BYTES: usize = 2_000_000;
pub const MAX_EMBED_DEPTH: usize = 5;
/// A read stops expanding embeds once their text exceeds this size.
pub const MAX_EMBED_BYTES: usize = 1 << 20;
pub const MAX_PDF_BYTES: u32 = 100 << 20;
/// The maximum length of one expression in a base.
pub const MAX_EXPRESSION_BYTES: usize = 32_768;
pub const MAX_EXPRESSION_DEPTH: usize = 100;
pub const MAX_FORMULAS: usize = 200;
/// The maximum size of one value that an expression produces.
pub const MAX_VALUE_BYTES: usize = 4 << 20;
/// The maximum size of all loaded notes. With their index, they then fill most of the 4 GB that WebAssembly can
/// address.
pub const MAX_LOADED_BYTES: f64 = 1e9;
