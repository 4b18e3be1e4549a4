//! Wraps a PDF's pixels as a PNG file. The two formats lay out and compress rows in the same way.

use lopdf::{Dictionary, Stream};

pub enum Colours {
    Grey,
    Rgb,
    /// Three bytes for each colour.
    Palette(Vec<u8>),
}

pub struct Layout {
    pub width: u32,
    pub height: u32,
    /// Of one channel.
    pub bits: u8,
    pub colours: Colours,
}

/// None if PNG has no such layout, or pixels are missing.
pub fn encode(layout: &Layout, pixels: &[u8]) -> Option<Vec<u8>> {
    let (colour_type, channels) = match (&layout.colours, layout.bits) {
        (Colours::Grey, 1 | 2 | 4 | 8 | 16) => (0, 1),
        (Colours::Rgb, 8 | 16) => (2, 3),
        (Colours::Palette(_), 1 | 2 | 4 | 8) => (3, 1),
        _ => return None,
    };
    let row_bytes = (layout.width as usize).checked_mul(channels * usize::from(layout.bits))?.div_ceil(8);
    let size = row_bytes.checked_mul(layout.height as usize).filter(|size| *size > 0)?;
    let mut rows = Vec::new();
    for row in pixels.get(..size)?.chunks(row_bytes) {
        // Each row begins with its filter, which is none.
        rows.push(0);
        rows.extend_from_slice(row);
    }

    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    let (width, height) = (layout.width.to_be_bytes(), layout.height.to_be_bytes());
    push_chunk(
        &mut file,
        b"IHDR",
        &[&width[..], &height[..], &[layout.bits, colour_type, 0, 0, 0][..]].concat(),
    );
    if let Colours::Palette(palette) = &layout.colours {
        push_chunk(&mut file, b"PLTE", palette);
    }
    push_chunk(&mut file, b"IDAT", &zlib(rows)?);
    push_chunk(&mut file, b"IEND", &[]);
    Some(file)
}

fn zlib(data: Vec<u8>) -> Option<Vec<u8>> {
    let mut stream = Stream::new(Dictionary::new(), data);
    stream.compress().ok()?;
    if stream.dict.has(b"Filter") {
        return Some(stream.content);
    }
    // lopdf leaves data that does not shrink as it is, which zlib holds in stored blocks.
    let mut packed = vec![0x78, 0x01];
    for block in stream.content.chunks(usize::from(u16::MAX)) {
        let length = block.len() as u16;
        packed.push(0);
        packed.extend(length.to_le_bytes());
        packed.extend((!length).to_le_bytes());
        packed.extend_from_slice(block);
    }
    let empty_last_block = [1, 0, 0, 0xFF, 0xFF];
    packed.extend(empty_last_block);
    packed.extend(adler32(&stream.content).to_be_bytes());
    Some(packed)
}

fn push_chunk(file: &mut Vec<u8>, name: &[u8; 4], data: &[u8]) {
    file.extend((data.len() as u32).to_be_bytes());
    let start = file.len();
    file.extend_from_slice(name);
    file.extend_from_slice(data);
    let checksum = crc32(&file[start..]);
    file.extend(checksum.to_be_bytes());
}

fn adler32(data: &[u8]) -> u32 {
    let (mut low, mut high) = (1_u32, 0_u32);
    for byte in data {
        low = (low + u32::from(*byte)) % 65521;
        high = (high + low) % 65521;
    }
    (high << 16) | low
}

fn crc32(data: &[u8]) -> u32 {
    let mut crc = u32::MAX;
    for byte in data {
        crc ^= u32::from(*byte);
        for _ in 0..8 {
            crc = (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
        }
    }
    !crc
}
