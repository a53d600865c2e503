//! Addons in zips, which are read in place and never unpacked to the disk.

use std::{borrow::Cow, collections::BTreeMap, fs::File, io::Read, path::Path};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::DeflateDecoder;
use rawzip::{
    CompressionMethod, FileReader, RECOMMENDED_BUFFER_SIZE, ZipArchive, ZipArchiveEntryWayfinder,
};

use super::{
    Limits, header,
    limits::{self, Tally},
    pack::{Entry, confine, is_litter},
};

/// A file in a zip.
#[derive(Clone, Copy)]
pub(super) struct Member {
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
}

/// Each use opens the zip anew, so that a thousand addons do not hold a thousand files open.
fn open(path: &Path) -> Result<(ZipArchive<FileReader>, Vec<u8>)> {
    let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_file(File::open(path)?, &mut buffer);
    Ok((archive.context("it is not a whole zip")?, buffer))
}

/// A name that is not UTF-8 is in code page 437, the zip format's default.
fn decode(name: &[u8]) -> Cow<'_, str> {
    const HIGH: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
                        └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
    let letter = |&byte: &u8| {
        let high = byte.checked_sub(128).and_then(|at| HIGH.chars().nth(at.into()));
        high.unwrap_or(byte.into())
    };
    str::from_utf8(name).map_or_else(|_| name.iter().map(letter).collect(), Cow::Borrowed)
}

/// The files by their paths. With the header in a folder, that folder is the addon.
pub(super) fn list(path: &Path, limits: &Limits) -> Result<BTreeMap<String, Entry>> {
    let (archive, mut buffer) = open(path)?;
    limits::check(archive.entries_hint(), limits.entries, "entries")?;
    let (mut files, mut tally) = (BTreeMap::new(), Tally::default());
    let mut records = archive.entries(&mut buffer);
    while let Some(record) = records.next_entry()? {
        let written = decode(record.file_path().as_bytes());
        let path = confine(&written)?;
        tally.add(limits, &path, record.uncompressed_size_hint())?;
        if written.ends_with(['/', '\\']) || path.split('/').any(is_litter) {
            continue;
        }
        ensure!(!record.flags().is_encrypted(), "`{path}` is encrypted");
        let member = Member { place: record.wayfinder(), method: record.compression_method() };
        let entry = if record.mode().is_symlink() { Entry::Special } else { Entry::Zipped(member) };
        ensure!(files.insert(path, entry).is_none(), "it holds `{written}` twice");
    }

    if files.contains_key(header::FILE) {
        return Ok(files);
    }
    let mut folders = (files.keys().filter_map(|path| path.split_once('/')))
        .filter(|(_, rest)| *rest == header::FILE)
        .map(|(folder, _)| format!("{folder}/"));
    let folder = folders.next().unwrap_or_default();
    if let Some(other) = folders.next() {
        bail!("it holds two addons, `{folder}` and `{other}`; unpack it");
    }
    let inside = |(path, entry): (String, Entry)| Some((path.strip_prefix(&folder)?.into(), entry));
    Ok(files.into_iter().filter_map(inside).collect())
}

impl Member {
    pub fn read(self, zip: &Path, most: u64) -> Result<Vec<u8>> {
        let size = self.place.uncompressed_size_hint();
        limits::check(size, most, "bytes in such a file")?;
        let (archive, _) = open(zip)?;
        let entry = archive.get_entry(self.place)?;
        let unpacked: Box<dyn Read> = match self.method {
            CompressionMethod::STORE => Box::new(entry.reader()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.reader())),
            other => bail!("it is packed with {other}; use deflate"),
        };
        // The limits were checked against the size that the zip claims, so that is all it gets.
        let mut bytes = Vec::new();
        (entry.verifying_reader(unpacked).take(size.saturating_add(1)).read_to_end(&mut bytes))
            .context("it is damaged")?;
        ensure!(bytes.len() as u64 == size, "it is damaged: it is not of the size that it claims");
        Ok(bytes)
    }
}
