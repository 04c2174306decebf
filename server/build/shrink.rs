//! Takes out of the browser client what is linked and never used.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use anyhow::{Context, Result};
use wasm_encoder::{CustomSection, Encode, Section};
use wasmparser::{KnownCustom, Name, Parser, Payload, RelocSectionReader};

/// Bodies with no locals: one traps, and one returns `Ok(())`.
const TRAP: &[u8] = &[0x00, 0x00];
const SAY_NOTHING: &[u8] = &[0x00, 0x41, 0x00, 0x0f];
const END: u8 = 0x0b;

/// Parts of mangled names, and what becomes of those functions. Only name one that is like no other: the optimizer merges
/// equal functions under one of their names.
const UNUSED: [(&str, &[u8]); 5] = [
    // Leptos links these for every view and route, though the client hydrates synchronously and lists no routes.
    ("into_any13hydrate_async", TRAP),
    ("into_any_nested_route15generate_routes", TRAP),
    // The client words its own message for a bad date, and jiff's are 25 KB.
    ("jiff..error..Error$u20$as$u20$core..fmt..Display", SAY_NOTHING),
    ("jiff..error..Error$u20$as$u20$core..fmt..Debug", SAY_NOTHING),
    // The client formats no `f64`. Only serde's message for one in the wrong place would, with 15 KB of code and tables.
    ("float_to_decimal_common", TRAP),
];

/// Empties the unused functions and drops their relocations, so that splitting leaves out all that only they reach.
pub fn prune(mut wasm: Vec<u8>) -> Result<Vec<u8>> {
    let (mut imported, mut code_start, mut bodies, mut stubs) = (0, 0, Vec::new(), HashMap::new());
    let (mut section_start, mut relocations) = (0, None);
    for payload in Parser::new(0).parse_all(&wasm) {
        let payload = payload?;
        match &payload {
            Payload::ImportSection(imports) => {
                let imports = imports.clone().into_imports().collect::<Result<Vec<_>, _>>()?;
                imported = imports.iter().filter(|it| matches!(it.ty, wasmparser::TypeRef::Func(_))).count();
            }
            Payload::CodeSectionStart { range, .. } => code_start = range.start as usize,
            Payload::CodeSectionEntry(body) => bodies.push(offsets(body.range())),
            Payload::CustomSection(section) => match section.as_known() {
                KnownCustom::Name(names) => stubs = unused_among(names)?,
                KnownCustom::Reloc(reader) if section.name() == "reloc.CODE" => {
                    relocations = Some((section_start..offsets(section.range()).end, reader));
                }
                _ => {}
            },
            _ => {}
        }
        section_start = payload.as_section().map_or(section_start, |(_, range)| offsets(range).end);
    }

    let emptied: Vec<_> =
        (imported..).zip(bodies).filter_map(|(index, body)| Some((body, *stubs.get(&index)?))).collect();
    let emptied: Vec<_> = emptied.into_iter().filter(|(body, stub)| body.len() > stub.len()).collect();
    let spans = emptied.iter().map(|(body, _)| (body.start - code_start, body.end - code_start)).collect();
    let (place, reader) = relocations.context("the client has no relocations")?;
    let kept = relocations_outside(&wasm, &reader, &spans)?;

    for (body, stub) in emptied {
        // At its old length, so that no other relocation moves. Zero is `unreachable`.
        let body = &mut wasm[body];
        body.fill(0);
        body[..stub.len()].copy_from_slice(stub);
        body[body.len() - 1] = END;
    }
    wasm.splice(place, kept);
    Ok(wasm)
}

/// Drops a finished module's symbols, and the padding that the linker and [`prune`] have left in it.
pub fn strip(wasm: &[u8]) -> Result<Vec<u8>> {
    Ok(walrus::ModuleConfig::new()
        .generate_name_section(false)
        .generate_producers_section(false)
        .parse(wasm)?
        .emit_wasm())
}

fn offsets(range: Range<u64>) -> Range<usize> {
    range.start as usize..range.end as usize
}

fn unused_among(names: wasmparser::NameSectionReader<'_>) -> Result<HashMap<usize, &'static [u8]>> {
    let mut stubs = HashMap::new();
    for names in names {
        let Name::Function(functions) = names? else { continue };
        for function in functions {
            let function = function?;
            let unused = UNUSED.iter().find(|(part, _)| function.name.contains(part));
            if let Some((_, stub)) = unused.filter(|_| !function.name.contains("drop_in_place")) {
                stubs.insert(function.index as usize, *stub);
            }
        }
    }
    Ok(stubs)
}

/// The section again, without the entries that lie in `spans`, which maps starts to ends.
fn relocations_outside(
    wasm: &[u8],
    reader: &RelocSectionReader<'_>,
    spans: &BTreeMap<usize, usize>,
) -> Result<Vec<u8>> {
    let entries = reader.entries().into_iter_with_offsets().collect::<Result<Vec<_>, _>>()?;
    let ends = entries.iter().skip(1).map(|&(start, _)| start).chain([reader.range().end]);
    let is_kept = |offset: usize| spans.range(..=offset).next_back().is_none_or(|(_, &end)| offset >= end);
    let kept: Vec<_> = entries.iter().zip(ends).filter(|((_, entry), _)| is_kept(entry.offset as usize)).collect();

    let (mut data, mut section) = (Vec::new(), Vec::new());
    reader.section_index().encode(&mut data);
    kept.len().encode(&mut data);
    data.extend(kept.into_iter().flat_map(|(&(start, _), end)| &wasm[offsets(start..end)]));
    CustomSection { name: "reloc.CODE".into(), data: data.into() }.append_to(&mut section);
    Ok(section)
}
