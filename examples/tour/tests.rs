//! The tour, fed every kind of file, on every kind of device.

use super::{BAND_PIXELS, Picture, check, process};
use image::{ColorType, DynamicImage, ImageFormat, RgbaImage};
use kernelgraph::{Device, Sanitizer};
use std::path::PathBuf;

fn devices() -> Vec<Device> {
    let gpu = Device::gpu().expect("these tests need an adapter; use tests/run");
    let settings =
        [4, 32, 64].map(|size| Sanitizer::default().subgroup_size(size).seed(size.into()));
    let sanitizers = settings.map(|settings| Device::sanitizer_with(settings).unwrap());
    [gpu, Device::cpu()].into_iter().chain(sanitizers).collect()
}

/// A path in a directory beside the test's own executable.
fn path(name: &str) -> PathBuf {
    let directory = std::env::current_exe().unwrap().with_extension("files");
    std::fs::create_dir_all(&directory).unwrap();
    directory.join(name)
}

fn noise(width: u32, height: u32) -> DynamicImage {
    let mut rng = fastrand::Rng::with_seed(1);
    RgbaImage::from_fn(width, height, |_, _| rng.u32(..).to_le_bytes().into()).into()
}

fn written(name: &str, image: &DynamicImage) -> Picture {
    image.save(path(name)).unwrap();
    Picture::open(&path(name)).unwrap()
}

fn assert_right(pictures: &[Picture], band_pixels: usize) {
    for device in devices() {
        for picture in pictures {
            let (result, _) = process(&device, Some(picture), band_pixels).unwrap();
            assert_eq!((result.size, result.pixels.len()), (picture.size, picture.pixels.len()));
            check(Some(picture), &result).unwrap();
        }
    }
}

#[test]
fn every_colour_type() {
    let image = noise(37, 21);
    let images: [DynamicImage; 8] = [
        image.to_luma8().into(),
        image.to_luma_alpha8().into(),
        image.to_rgb8().into(),
        image.to_rgba8().into(),
        image.to_luma16().into(),
        image.to_luma_alpha16().into(),
        image.to_rgb16().into(),
        image.to_rgba16().into(),
    ];
    let mut pictures = Vec::new();
    for image in &images {
        let picture = written(&format!("{:?}.png", image.color()), image);
        assert_eq!(picture.pixels.as_flattened(), image.to_rgba8().as_raw());
        pictures.push(picture);
        if matches!(image.color(), ColorType::L8 | ColorType::Rgb8) {
            pictures.push(written(&format!("{:?}.jpg", image.color()), image));
        }
    }
    assert_right(&pictures, BAND_PIXELS);
}

#[test]
fn a_palette_with_transparency_under_the_wrong_name() {
    let file = std::fs::File::create(path("palette.jpg")).unwrap();
    let mut encoder = png::Encoder::new(file, 3, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Two);
    encoder.set_palette(&[1, 2, 3, 40, 50, 60, 200, 100, 0][..]);
    encoder.set_trns(&[0][..]);
    encoder.write_header().unwrap().write_image_data(&[0b10_00_01_00]).unwrap();
    let picture = Picture::open(&path("palette.jpg")).unwrap();
    assert_eq!(picture.pixels, [[200, 100, 0, 255], [1, 2, 3, 0], [40, 50, 60, 255]]);
    assert_right(&[picture], BAND_PIXELS);
}

#[test]
fn odd_sizes_whole_and_in_bands() {
    let pictures = [(1, 1), (1, 70), (301, 1), (17, 33)]
        .map(|(width, height)| written(&format!("{width}x{height}.png"), &noise(width, height)));
    assert_right(&pictures, BAND_PIXELS);
    assert_right(&pictures, 60);
}

#[test]
fn a_dull_picture_gains_contrast_and_a_flat_one_stays() {
    let grey = |level: u8| [level, level, level, 255];
    let ramp = Picture { size: [20, 1], pixels: (100..120).map(grey).collect() };
    let flat = Picture { size: [2, 2], pixels: vec![grey(90); 4] };
    let result = |picture| process(&Device::cpu(), Some(picture), BAND_PIXELS).unwrap().0;
    let stretched = result(&ramp);
    assert_eq!((stretched.pixels[0], stretched.pixels[19]), (grey(0), grey(255)));
    assert_eq!(result(&flat), flat);

    stretched.save(&path("new/stretched.png")).unwrap();
    assert_eq!(Picture::open(&path("new/stretched.png")).unwrap(), stretched);
    assert!(check(Some(&ramp), &ramp).unwrap_err().starts_with("pixel 0 is"));
}

#[test]
fn the_fractal_on_the_gpu() {
    let (result, _) = process(&devices()[0], None, BAND_PIXELS).unwrap();
    check(None, &result).unwrap();
}

#[test]
fn an_unreadable_file_names_its_cause() {
    noise(64, 64).save(path("whole.png")).unwrap();
    let whole = std::fs::read(path("whole.png")).unwrap();
    let mut damaged = whole.clone();
    damaged[20] ^= 1;
    let files = [
        ("notes.txt", &b"no picture"[..], "no PNG or JPEG"),
        ("empty.png", b"", "ends too early"),
        ("cut.png", &whole[..200], "ends too early"),
        ("damaged.png", &damaged, "damaged ("),
    ];
    for (name, bytes, cause) in files {
        std::fs::write(path(name), bytes).unwrap();
        let message = Picture::open(&path(name)).unwrap_err();
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
    for unopenable in [path("missing.png"), path("")] {
        let cause = std::fs::read(&unopenable).unwrap_err().to_string();
        assert!(Picture::open(&unopenable).unwrap_err().contains(&cause));
    }
}

/// A picture with enough detail that its pixels make up most of the file.
fn encoded(format: ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    noise(40, 24).to_rgb8().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn opened(name: &str, bytes: &[u8]) -> Result<Picture, String> {
    std::fs::write(path(name), bytes).unwrap();
    Picture::open(&path(name))
}

#[test]
fn a_file_that_is_cut_anywhere_in_its_pixels_is_refused() {
    // What follows the last pixel: JPEG's end marker; PNG's two checksums and its end chunk.
    for (format, trailer) in [(ImageFormat::Jpeg, 2), (ImageFormat::Png, 20)] {
        let whole = encoded(format);
        for len in (8..whole.len() - trailer).rev().step_by(7) {
            let Err(message) = opened("cut", &whole[..len]) else {
                panic!("{len} of the {} bytes of a {format:?} were taken", whole.len())
            };
            assert!(message.contains("cut off"), "{len} bytes of a {format:?}: {message}");
        }
    }
}

#[test]
fn a_jpeg_that_was_cut_and_then_closed_is_refused() {
    let whole = encoded(ImageFormat::Jpeg);
    let (half, end_marker) = (&whole[..whole.len() * 3 / 4], &whole[whole.len() - 2..]);
    let message = opened("closed.jpg", &[half, end_marker].concat()).unwrap_err();
    assert!(message.contains("damaged") || message.contains("cut off"), "{message}");
}

#[test]
fn a_progressive_jpeg_that_was_cut_and_then_closed_is_refused() {
    // 64 by 8 grey pixels. The one scan gives each block's mean, as a 1-bit code and a 7-bit step.
    let headers = [
        &b"\xff\xd8\xff\xdb\0\x43\0"[..],
        &[1; 64],
        b"\xff\xc2\0\x0b\x08\0\x08\0\x40\x01\x01\x11\0",
        b"\xff\xc4\0\x14\0\x01",
        &[0; 15],
        b"\x07\xff\xda\0\x08\x01\x01\0\0\0\0",
    ];
    let with_blocks = |count| [headers.concat(), vec![0x50; count], vec![0xff, 0xd9]].concat();
    assert_eq!(opened("progressive.jpg", &with_blocks(8)).unwrap().size, [64, 8]);
    for count in 1..8 {
        let message = opened("progressive.jpg", &with_blocks(count)).unwrap_err();
        assert!(message.contains("damaged") || message.contains("cut off"), "{message}");
    }
}

#[test]
fn what_cameras_add_to_a_jpeg_is_no_damage() {
    let whole = encoded(ImageFormat::Jpeg);
    let plain = opened("plain.jpg", &whole).unwrap();
    let after_first_header = 4 + usize::from(u16::from_be_bytes([whole[4], whole[5]]));
    let additions: [(usize, &[u8]); 3] = [
        (after_first_header, &[1, 2, 3, 4, 5]),
        (whole.len() - 2, &[0; 16]),
        (whole.len(), b"a phone's video clip \xff\xd8\xff"),
    ];
    for (at, bytes) in additions {
        let file = [&whole[..at], bytes, &whole[at..]].concat();
        assert_eq!(opened("camera.jpg", &file).as_ref(), Ok(&plain), "with {bytes:?}");
    }
}

#[test]
fn a_photograph_is_turned_the_right_way_up() {
    // Exif with one tag, which says to turn the picture a quarter clockwise.
    let exif =
        b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let whole = encoded(ImageFormat::Jpeg);
    let lying = opened("lying.jpg", &whole).unwrap();
    let upright = opened("upright.jpg", &[&whole[..2], exif, &whole[2..]].concat()).unwrap();
    assert_eq!((upright.size, upright.pixels[23]), ([24, 40], lying.pixels[0]));
}
