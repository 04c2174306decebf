use baton_workflow::{Baton, Clock};
use serde_json::json;

use crate::shorthand::*;

/// Every value of every table, as text that is the same in both databases.
async fn contents(database: &TestDatabase, columns: &[String]) -> Vec<Vec<String>> {
    let mut all = Vec::new();
    for column in columns {
        let [table, name, kind] = column.split(' ').collect::<Vec<_>>()[..] else { panic!("{column}") };
        let query = |text: String| format!("SELECT {text} FROM {table} WHERE \"{name}\" IS NOT NULL");
        let (sqlite, postgres) = match kind {
            "BLOB" => (format!("lower(hex(\"{name}\"))"), format!("replace(\"{name}\"::text, '-', '')")),
            _ => (format!("CAST(\"{name}\" AS TEXT)"), format!("\"{name}\"::text")),
        };
        let mut values = database.either(&query(sqlite), &query(postgres)).await;
        values.sort();
        all.push(values);
    }
    all
}

async fn empty(backend: Backend) -> (TestDatabase, Baton) {
    let database = TestDatabase::new(backend).await;
    let baton = Baton::open(&database.location, Clock::system()).await.unwrap();
    (database, baton)
}

#[tokio::test]
async fn a_copy_into_either_database_and_back_has_every_value_and_can_be_searched() {
    let (first, source) = empty(Backend::Sqlite).await;
    let (_, workspace) = source.demo().await.unwrap();
    let actor = source.system_actor(&workspace.slug, Via::CommandLine).await.unwrap();
    source.seed(&actor, 300, |_, _| ()).await.unwrap();
    let child = source.execute(&actor, CreateTicket::titled("Older than its parent")).await.unwrap().key.into();
    let parent = source.execute(&actor, CreateTicket::titled("Parent")).await.unwrap().key;
    source.execute(&actor, edit(&child, json!({ "parent": parent }))).await.unwrap();
    source.execute(&actor, comment(&child, "A zeppelin")).await.unwrap();

    let columns = "SELECT t.name || ' ' || c.name || ' ' || c.type FROM sqlite_master t, pragma_table_info(t.name) c
                   WHERE t.type = 'table' AND t.name NOT LIKE 'search%' AND t.name NOT LIKE '%sqlx%'";
    let columns = first.raw(columns).await;
    let expected = contents(&first, &columns).await;
    for backend in Backend::all() {
        let ((_kept, between), (last, back)) = (empty(backend).await, empty(Backend::Sqlite).await);
        between.shared_secret("signing").await.unwrap();
        assert_eq!(source.copy_into(&between).await.unwrap(), between.copy_into(&back).await.unwrap());
        assert!(contents(&last, &columns).await == expected, "a value changed by way of {backend:?}");

        assert!(between.verify_chain(&actor, None).await.unwrap().ok);
        for words in ["zeppelin", "billing", "older"] {
            let (filter, paging) = (from(json!({ "q": words })), Paging::default());
            let found = source.tickets(&actor, &filter, &paging).await.unwrap();
            assert!(!found.items.is_empty());
            assert_eq!(between.tickets(&actor, &filter, &paging).await.unwrap(), found);
        }
        let refusal = source.copy_into(&between).await.unwrap_err().into_refusal();
        assert!(refusal.detail.contains("in use"), "{refusal}");
    }
}
