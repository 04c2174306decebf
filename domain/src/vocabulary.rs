//! Enums that travel as words: one spelling out, forgiving spellings in.

use std::{fmt, marker::PhantomData, str::FromStr};

use serde::de::{self, Visitor};

use crate::Refusal;

/// Declares an enum with its noun for error messages, and each variant's word and synonyms.
macro_rules! vocabulary {
    // utoipa overlooks a `rename` that comes as a `literal` fragment, so `$word` is a `tt`.
    (
        $(#[$meta:meta])*
        pub enum $name:ident($noun:literal) {
            $($(#[$variant_meta:meta])* $variant:ident = $word:tt $(| $synonym:literal)*,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Refusal;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                const SPELLINGS: &[&[&str]] = &[$(&[$word $(, $synonym)*]),+];
                $crate::vocabulary::position($noun, SPELLINGS, text).map(|index| Self::ALL[index])
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any($crate::vocabulary::Word($noun, std::marker::PhantomData))
            }
        }
    };
}

/// Which list of spellings holds `text`, ignoring case, spaces, `-` and `_`.
pub(crate) fn position(noun: &str, spellings: &[&[&str]], text: &str) -> Result<usize, Refusal> {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(|byte| !matches!(byte, b' ' | b'-' | b'_')).map(|byte| byte.to_ascii_lowercase())
    }
    let negative = text.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let spells = |words: &&[&str]| !negative && words.iter().any(|word| letters(word).eq(letters(text)));
    spellings.iter().position(spells).ok_or_else(|| {
        let known: Vec<_> = spellings.iter().map(|words| words[0]).collect();
        Refusal::invalid(format!("\"{text:.60}\" is not a known {noun}. Use one of: {}.", known.join(", ")))
    })
}

/// Reads a word, or a number that stands for one.
pub(crate) struct Word<T>(pub &'static str, pub PhantomData<T>);

impl<T: FromStr<Err = Refusal>> Visitor<'_> for Word<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the name of a {}", self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }
}
