//! The secrets that a runner knows of, which are taken out of all that it reports.

use std::path::Path;
use std::sync::Arc;

use baton_domain::members::Secret;
use url::Url;

const MASK: &str = "[masked]";
/// A shorter value would match ordinary words.
const SHORTEST: usize = 8;
/// One of this length does not turn up by chance, as the password `postgres` would.
const UNMISTAKABLE: usize = 20;
/// A variable holds a secret if a word of its name ends in one of these.
const TELLING: [&str; 8] = ["TOKEN", "KEY", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS"];

/// The longest first, since one may hold another.
#[derive(Clone, Default)]
pub struct Secrets(Arc<[String]>);

impl Secrets {
    /// These, and those in the environment and in the address of a repository's origin.
    pub fn with(tokens: [&Secret; 2], origin: Option<&str>) -> Self {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::among(
            variables
                .chain(origin.map(|url| (String::new(), url.into())))
                .chain(tokens.map(|token| ("TOKEN".into(), token.0.clone()))),
        )
    }

    fn among(variables: impl Iterator<Item = (String, String)>) -> Self {
        let mut secrets = Vec::new();
        for (name, value) in variables {
            let is_telling = name.to_uppercase().split('_').any(|word| TELLING.iter().any(|it| word.ends_with(it)));
            if is_telling && !(Path::new(&value).is_absolute() && Path::new(&value).exists()) {
                secrets.extend(value.lines().map(|line| line.trim().to_owned()));
            }
            if let Ok(url) = Url::parse(&value) {
                // A forge takes a token in the place of the user's name too.
                secrets.extend(
                    url.password().or(Some(url.username()).filter(|it| it.len() >= UNMISTAKABLE)).map(str::to_owned),
                );
            }
        }
        secrets.retain(|secret| secret.len() >= SHORTEST);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(secrets.into())
    }

    pub fn mask(&self, text: &str) -> String {
        let present = self.0.iter().filter(|secret| text.contains(*secret));
        present.fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    pub fn is_surely_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| secret.len() >= UNMISTAKABLE && text.contains(secret))
    }

    pub fn longest(&self) -> usize {
        self.0.first().map_or(0, String::len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_a_secret_by_its_name_or_as_an_address_with_a_password() {
        let variables = [
            ("MODEL_API_KEY", "sk-0123456789"),
            ("PGPASSWORD", "first line\nsecond line"),
            ("DATABASE_URL", "postgres://ada:hunter2hunter2@db/x"),
            ("KEYBOARD", "international"),
            ("SHORT_TOKEN", "yes"),
        ];
        let secrets = Secrets::among(variables.into_iter().map(|(name, value)| (name.into(), value.into())));
        let masked = secrets.mask("sk-0123456789, second line, ada:hunter2hunter2@, international, yes");
        assert_eq!(masked, "[masked], [masked], ada:[masked]@, international, yes");
    }
}
