//! Reads PNG and JPEG files of any colour type as 8-bit RGBA, and writes PNG.

use crate::kernels::Pixel;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits};
use std::path::Path;

/// A header that claims more than this is more likely damaged than true.
const MOST_BYTES: u64 = 8 << 30;

#[derive(Debug, PartialEq)]
pub struct Picture {
    /// Width and height, neither of them zero.
    pub size: [usize; 2],
    pub pixels: Vec<Pixel>,
}

impl Picture {
    pub fn open(path: &Path) -> Result<Self, String> {
        let image = decode(path).map_err(|error| {
            let cause = match error {
                ImageError::Unsupported(why) => {
                    format!("it is no PNG or JPEG that we know ({why})")
                }
                ImageError::Decoding(why) => format!("it is damaged ({why})"),
                ImageError::Limits(_) => {
                    format!("its pixels would take over {} GiB", MOST_BYTES >> 30)
                }
                ImageError::IoError(why) if why.kind() == std::io::ErrorKind::UnexpectedEof => {
                    "it ends too early".to_owned()
                }
                other => other.to_string(),
            };
            format!("cannot read {}: {cause}", path.display())
        })?;
        let size = [image.width() as usize, image.height() as usize];
        Ok(Self { size, pixels: image.into_rgba8().as_chunks().0.to_vec() })
    }

    pub fn save(&self, path: &Path) -> Result<(), String> {
        let [width, height] = self.size.map(|side| side as u32);
        let write = || {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            image::save_buffer(
                path,
                self.pixels.as_flattened(),
                width,
                height,
                image::ColorType::Rgba8,
            )
        };
        write().map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}

/// Goes by the content, not the name, and turns a photograph the right way up.
fn decode(path: &Path) -> Result<DynamicImage, ImageError> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MOST_BYTES);
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}
