//! What trackers and teams call their statuses and priorities, beyond the words that Baton takes everywhere. They are
//! in English, French, German, Spanish and Portuguese, and written as [`plain`] gives them.

use baton_domain::tickets::{Priority, Status};

use super::table::plain;

const STATUSES: [(Status, &str); 7] = [
    (Status::Backlog, "triage icebox deferred someday postponed ideas future unscheduled"),
    (
        Status::Open,
        "notstarted unstarted ready planned selectedfordevelopment opened pending proposed approved untitledsection \
         afaire ouvert ouverte nouveau rouvert zuerledigen aufgaben offen neu porhacer tareasporhacer pendiente abierto \
         abierta nueva nuevo afazer parafazer pendente itenspendentes tarefaspendentes aberto aberta novo nova",
    ),
    (
        Status::InProgress,
        "active indevelopment ongoing committed encours inarbeit inbearbeitung wirdausgefuhrt encurso enprogreso \
         enproceso emandamento emprogresso fazendo",
    ),
    (Status::Blocked, "onhold waiting bloque enattente blockiert bloqueado bloqueada impedido"),
    (
        Status::InReview,
        "codereview underreview readyforreview qa inqa testing feedback revueencours enrevue inprufung \
         wirduberpruft enrevision emrevisao emanalise",
    ),
    (
        Status::Done,
        "fixed finished released shipped termine terminee fini ferme fermee resolu resolue fertig erledigt geschlossen \
         hecho hecha listo finalizado finalizada terminado completado cerrado cerrada resuelto resuelta concluido \
         concluida itensconcluidos feito fechado fechada resolvido pronto",
    ),
    (
        Status::Cancelled,
        "duplicate wontdo rejected declined notplanned cannotreproduce withdrawn removed abandoned obsolete invalid \
         annule annulee doublon neserapasfait abgebrochen abgelehnt duplikat wirdnichtgemacht cancelado cancelada \
         duplicado duplicada rechazado nosehara naoserafeito",
    ),
];

const PRIORITIES: [(Priority, &str); 4] = [
    (
        Priority::Urgent,
        "highest blocker critical immediate p0 laplushaute critique bloquant hochste kritisch urgente critica muyalta altissima",
    ),
    (Priority::High, "major p1 must musthave haute elevee majeur hoch alta alto"),
    (Priority::Medium, "p2 should shouldhave moyenne normale mittel media medio"),
    (
        Priority::Low,
        "lowest minor trivial p3 p4 could couldhave basse faible mineur laplusbasse niedrig niedrigste gering baja bajo baixa muybaja",
    ),
];

fn among<T: Copy>(table: &[(T, &str)], name: &str) -> Option<T> {
    table.iter().find(|(_, names)| names.split_whitespace().any(|it| it == name)).map(|&(value, _)| value)
}

pub fn status(name: &str) -> Option<Status> {
    let name = plain(name);
    among(&STATUSES, &name).or_else(|| name.parse().ok())
}

/// In "P1-Immediate" or "2 - High" the word decides, since teams count from different numbers.
pub fn priority(name: &str) -> Option<Priority> {
    let whole = |name: &str| among(&PRIORITIES, &plain(name)).or_else(|| name.trim().parse().ok());
    let word = || name.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2).find_map(whole);
    whole(name).or_else(|| word().filter(|_| name.contains(|c: char| c.is_ascii_digit())))
}

/// What people type where there is no value.
pub fn is_nothing(cell: &str) -> bool {
    const NOBODY: [&str; 6] =
        ["unassigned", "nobody", "non assigné", "nicht zugewiesen", "sin asignar", "não atribuído"];
    ["-", "—", "–", "[]", "none", "null", "n/a"].iter().chain(&NOBODY).any(|it| cell.eq_ignore_ascii_case(it))
}

/// A yes or a no.
pub fn tick(cell: &str) -> Option<bool> {
    const TICKS: [(bool, &str); 2] = [
        (true, "true yes y x 1 archived done complete completed oui vrai ja wahr si sim verdadero verdadeiro"),
        (false, "false no n 0 non faux nein falsch nao falso"),
    ];
    match plain(cell).as_str() {
        "" => Some(cell.starts_with(['✓', '✔', '✅', '☑', '☒'])),
        word => among(&TICKS, word),
    }
}

/// A yes, or the day on which it became so.
pub fn is_yes(cell: &str) -> bool {
    cell.chars().filter(char::is_ascii_digit).count() >= 4 || tick(cell) == Some(true)
}
