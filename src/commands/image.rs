//! Loads images as reply content. The host scales an image that exceeds its quota.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::prelude::*;
use crate::host::ScaledImage;
use crate::limits::{MAX_IMAGE_BASE64_BYTES, MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS, MAX_REPLY_IMAGE_BASE64_BYTES};
use crate::protocol::Content;

pub struct LoadedImage {
    pub content: Content,
    /// The width and height are present if the image was scaled.
    pub scaled_dimensions: Option<(u32, u32)>,
}

/// Loads the image `file`. `image_count` is the number of images that share the reply.
pub fn load_image(view: VaultView, file: &File, mime_type: &'static str, image_count: usize) -> Result<LoadedImage> {
    let max_base64_bytes = (MAX_REPLY_IMAGE_BASE64_BYTES / image_count.max(1) as u32).min(MAX_IMAGE_BASE64_BYTES);
    let max_bytes = max_base64_bytes / 4 * 3;
    if file.stat.size <= max_bytes.into() {
        let content = Content::Image { data: STANDARD.encode(view.read_bytes(file, max_bytes)?), mime_type };
        return Ok(LoadedImage { content, scaled_dimensions: None });
    }

    if let Some(cause) = file.unreadable() {
        return Err(view.unreadable_error(file, cause));
    }
    let path = file.path.to_string();
    if file.stat.size > MAX_IMAGE_BYTES.into() {
        fail!(TooLarge, "{path} has {} bytes; the limit for an image is {MAX_IMAGE_BYTES}.", file.stat.size);
    }
    match view.host().scale_image(&file.path, max_bytes)?.clone() {
        ScaledImage::Jpeg { base64, width, height } => {
            let content = Content::Image { data: base64, mime_type: "image/jpeg" };
            Ok(LoadedImage { content, scaled_dimensions: Some((width, height)) })
        }
        ScaledImage::TooManyPixels { width, height } => {
            fail!(TooLarge, "{path} has {width}x{height} pixels; the limit is {MAX_IMAGE_PIXELS} pixels.")
        }
        ScaledImage::Undecodable => fail!(Unavailable, "{path} is damaged, or not a PNG, JPEG, GIF or WebP image."),
        ScaledImage::Unavailable { reason } => fail!(Unavailable, "{path} could not be scaled: {reason}"),
    }
}
