//! Reads PNG and JPEG files of any colour type as 8-bit RGBA, and writes PNG.

use crate::kernels::Pixel;
use image::error::DecodingError;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use std::io::ErrorKind;
use std::path::Path;
use zune_jpeg::zune_core::{bytestream::ZCursor, options::DecoderOptions};
use zune_jpeg::{JpegDecoder, errors::DecodeErrors};

/// A header that claims more than this is more likely damaged than true.
const MOST_BYTES: u64 = 8 << 30;

const END_MARKER: &[u8] = b"\xff\xd9";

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
                ImageError::IoError(why) if why.kind() == ErrorKind::UnexpectedEof => {
                    "it ends too early, as if it was cut off".to_owned()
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
    if reader.format() == Some(ImageFormat::Jpeg) {
        check_jpeg(&std::fs::read(path)?, limits.clone())?;
    }
    let mut decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Fails unless the file holds every pixel. `image` would paint the missing ones grey, and has no
/// setting against that, so this asks the decoder behind it.
fn check_jpeg(bytes: &[u8], mut limits: Limits) -> Result<(), ImageError> {
    let to_image_error = |error: DecodeErrors| {
        if error.is_recoverable_eof() {
            ImageError::IoError(ErrorKind::UnexpectedEof.into())
        } else {
            ImageError::Decoding(DecodingError::new(ImageFormat::Jpeg.into(), error))
        }
    };
    // Cameras leave stray bytes between the headers, which do no harm.
    let lenient = DecoderOptions::default().set_strict_mode(false);
    let lenient = lenient.set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), lenient);
    decoder.decode_headers().map_err(to_image_error)?;
    limits.reserve_usize(decoder.output_buffer_size().unwrap_or(usize::MAX))?;
    decoder.set_options(lenient.set_strict_mode(true));
    let pixels = decoder.decode().map_err(to_image_error)?;

    // Even a strict decoder fills a short progressive scan with zeros. A whole scan reads nothing
    // past its own end, so other bytes there must change no pixel.
    if decoder.decoded_scans().is_some()
        && let Some(scans) = bytes.strip_suffix(END_MARKER)
    {
        let padded = [scans, &[0xa5; 64], END_MARKER].concat();
        let again = JpegDecoder::new_with_options(ZCursor::new(&padded), lenient).decode();
        if again.ok() != Some(pixels) {
            return Err(ImageError::IoError(ErrorKind::UnexpectedEof.into()));
        }
    }
    Ok(())
}
