//! What files call each column, without case, accents, spaces or punctuation.

use baton_domain::import::ColumnUse::{self, *};

use super::table::plain;

/// The first name that a file has is the one used.
pub const fn names(of: ColumnUse) -> &'static str {
    match of {
        Title => {
            "title summary subject tickettitle issuetitle tasktitle storytitle taskname title1 task name tache aufgabe tarea tarefa story userstory"
        }
        Key => "issuekey key identifier id ticketid issueid taskid storyid itemid workitemid issuenumber number #",
        Description => "description body details notes reprosteps",
        Status => "status state currentstate statename sectioncolumn",
        Priority => "priority",
        Labels => "labels label tags tag",
        Assignee => "assigneeemail assignee assignees assignedto owner ownedby",
        Creator => "reporter creator createdby createdbyname author requestedby",
        Project => "projectname project projects teamproject milestone targetversion",
        Iteration => "iteration sprint iterationpath cyclename cycle cycles",
        Estimate => "storypoints customfieldstorypoints customfieldstorypointestimate points estimate weight effort",
        Url => "url link",
        Parent => "parentkey parentissue parentid parent parentticket parenttask customfieldepiclink",
        BlockedBy => "blockedby dependson dependencies blockedbydependencies predecessors",
        Blocks => "blocks blocking blockingdependencies",
        RelatedTo => "relatedto related relatedissues",
        DuplicateOf => "duplicateof",
        Due => "duedate due dueon deadline targetdate",
        Start => "startdate customfieldstartdate starton plannedstart",
        Created => "created createdat createdon createddate datecreated createdatutc",
        Updated => {
            "updated updatedat updatedon lastupdated lastmodified datemodified modified changeddate updatedatutc"
        }
        Started => "started startedat activateddate",
        Finished => {
            "resolved completed completedat finished closedat closed closeddate closedatutc acceptedat done complete"
        }
        Cancelled => "canceled cancelled",
        Archived => "archived archivedat",
        Note | Ignore => "",
    }
}

/// A file can have several of these, of which each row fills only some. The first that a row has is the one used.
pub const fn is_by_row(of: ColumnUse) -> bool {
    matches!(of, Estimate | Parent)
}

/// Those by which a header is told from other rows.
pub const TELLING: [ColumnUse; 14] =
    [Title, Key, Description, Status, Priority, Labels, Assignee, Creator, Project, Url, Parent, Created, Updated, Due];

/// An English name, and then the same in French, German, Spanish and Portuguese.
const TRANSLATIONS: &[&str] = &[
    "title titre titel titulo",
    "summary resume zusammenfassung resumen resumo",
    "subject sujet betreff thema asunto assunto",
    "issuekey cledeticket cleduticket clededemande cledelademande vorgangsschlussel clavedeincidencia clavedelaincidencia \
     chavedaitem chavedoitem chavedoproblema chavedapendencia",
    "issueid iddeticket idduticket iddedemande vorgangsid iddelaincidencia iddeincidencia iddaitem iddoitem iddoproblema",
    "issuetype typedeticket typededemande vorgangstyp tipodeincidencia tipodeitem tipodeproblema",
    "status etat statut estado situacao",
    "statuscategory categoriedetat statuskategorie categoriadeestado categoriadostatus categoriadestatus",
    "priority priorite prioritat prioritaet prioridad prioridade",
    "resolution losung resolucion resolucao",
    "assignee personneassignee responsable attribution assignea zugewieseneperson bearbeiter zugewiesenan verantwortlich zustandig \
     personaasignada asignadoa responsavel atribuidopara",
    "assigneeid iddelapersonneassignee idderzugewiesenenperson iddelapersonaasignada iddoresponsavel",
    "reporter rapporteur autor berichterstatter informador relator",
    "reporterid idderapporteur iddesautors iddelinformador iddorelator",
    "creator createur ersteller creador criador",
    "creatorid iddecreateur erstellerid iddelcreador iddocriador",
    "created creation cree erstellt angelegt creada creado criado",
    "updated miseajour misajour aktualisiert actualizada actualizado atualizado atualizadoa",
    "resolved resolue resolu erledigt resuelta resolvido",
    "duedate datedecheance echeance falligkeitsdatum fallig faellig fechadevencimiento fechalimite fechaobjetivo \
     datalimite datadeentrega prazo",
    "startdate datededebut startdatum fechadeinicio datadeinicio",
    "description beschreibung descripcion descricao",
    "labels etiquettes stichworter stichwort etiquetas rotulos categorias",
    "components composants komponenten componentes",
    "comment commentaire kommentar comentario comentar",
    "attachment piecejointe anhang adjunto archivoadjunto anexo",
    "projectname nomduprojet projektname nombredelproyecto nomedoprojeto",
    "project projet projekt proyecto projeto",
    "parent ubergeordnet principal pai",
    "parentkey cleparent ubergeordneterschlussel claveprincipal chavepai",
    "dependencies dependances abhangigkeiten abhaengigkeiten dependencias",
    "points punkte puntos pontos",
    "estimate estimation schatzung estimacion estimativa",
    "milestone jalon meilenstein hito",
    "cycle zyklus ciclo",
    "done fait hecho feito",
    "fixversions losungsversionen",
];

/// As those, for the start of a name that goes on in brackets.
const OPENINGS: &[&str] = &[
    "customfield champspersonnalises champpersonnalise benutzerdefiniertefelder benutzerdefiniertesfeld \
     campopersonalizado campospersonalizados",
    "outwardissuelink liendeticketsortant lienduticketsortant ausgehendevorgangsverknupfung \
     enlacedeincidenciasaliente enlacealaincidenciaexterna",
    "inwardissuelink liendeticketentrant lienduticketentrant eingehendevorgangsverknupfung \
     enlacedeincidenciaentrante enlacealaincidenciainterna",
];

/// Those of Jira's own custom fields that newer sites translate.
const CUSTOM_FIELDS: &[&str] =
    &["startdate datededebut startdatum fechadeinicio datadeinicio", "rank classement rang clasificacion"];

/// A heading as the names here are written, and in English.
pub fn name_of(heading: &str) -> String {
    let english = |table: &[&'static str], name: &str| {
        table.iter().map(|line| line.split_whitespace()).find(|line| line.clone().any(|it| it == name))?.next()
    };
    let name = if heading.trim() == "#" { "#".to_owned() } else { plain(&heading.replace('%', "percent")) };
    match heading.split_once('(') {
        Some((start, rest)) if let Some(start) = english(OPENINGS, &plain(start)) => {
            let rest = plain(rest);
            start.to_owned() + english(CUSTOM_FIELDS, &rest).unwrap_or(&rest)
        }
        _ => english(TRANSLATIONS, &name).map_or(name, str::to_owned),
    }
}

/// Whether a column that was not used seems to say how tickets hang together.
pub fn suggests_structure(name: &str) -> bool {
    ["parent", "depend", "block", "epic", "predecessor", "successor", "child", "subtask", "linked"]
        .iter()
        .any(|word| name.contains(word))
}
