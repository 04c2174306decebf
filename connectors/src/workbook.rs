//! An Excel workbook's first sheet, as the CSV that it would be saved as.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use baton_domain::limits::IMPORT_BYTES;
use calamine::{DataRef, Reader, SheetVisible, Xlsx};

use crate::ReadError;

/// Excel's own limits.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

pub fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

fn unreadable(why: impl Display) -> ReadError {
    ReadError::Workbook(format!("{:.200}", why.to_string()))
}

pub fn as_csv(bytes: &[u8]) -> Result<String, ReadError> {
    let too_large = || unreadable("unpacked, it is over the limit of 200 MB");
    // The sizes that an archive gives for itself may be absent or untrue.
    let (mut archive, mut unpacked) = (zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?, 0);
    for place in 0..archive.len() {
        let part = archive.by_index(place).map_err(unreadable)?;
        unpacked += io::copy(&mut part.take(IMPORT_BYTES + 1 - unpacked), &mut io::sink()).map_err(unreadable)?;
        if unpacked > IMPORT_BYTES {
            return Err(too_large());
        }
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let shown = workbook.sheets_metadata().iter().find(|sheet| sheet.visible == SheetVisible::Visible);
    let name = shown.ok_or_else(|| unreadable("it has no sheet"))?.name.clone();
    let mut cells = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;

    let (mut csv, mut at) = (String::new(), (0, 0));
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (Some(text), (row, column)) = (text_in(cell.get_value()), cell.get_position()) else { continue };
        if !csv.is_empty() && (row, column) <= at || row >= MOST_ROWS || column >= MOST_COLUMNS {
            return Err(unreadable("its cells are out of order"));
        }
        let passed = if row == at.0 { column - at.1 } else { column };
        csv += &("\n".repeat((row - at.0) as usize) + &",".repeat(passed as usize));
        csv += &format!("\"{}\"", text.replace('"', "\"\""));
        at = (row, column);
        if csv.len() as u64 > IMPORT_BYTES {
            return Err(too_large());
        }
    }
    Ok(csv)
}

fn text_in(cell: &DataRef) -> Option<String> {
    Some(match cell {
        DataRef::Empty | DataRef::Error(_) => return None,
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTime(at) if at.is_datetime() && (1.0..3e6).contains(&at.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = at.to_ymd_hms_milli();
            let day = format!("{year:04}-{month:02}-{day:02}");
            if [hour, minute, second] == [0; 3] { day } else { format!("{day} {hour:02}:{minute:02}:{second:02}") }
        }
        // A length of time, or a time of day, in days.
        DataRef::DateTime(other) => {
            let minutes = (other.as_f64().abs() * 1440.0).round() as u64;
            format!("{}{}:{:02}", if other.as_f64() < 0.0 { "-" } else { "" }, minutes / 60, minutes % 60)
        }
    })
}
