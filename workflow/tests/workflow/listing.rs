use std::collections::BTreeMap;

use serde_json::json;

use crate::shorthand::*;

/// `ACME-1` to `ACME-7`, with ties in every order. The clock stands still, so their times tie too.
async fn plant(app: &Fixture) {
    app.ok(&app.owner, CreateProject::named("Launch")).await;
    let table = [
        json!({ "title": "pear retry", "priority": "low", "due_date": "2026-05-01", "labels": ["bug", "ui"] }),
        json!({ "title": "Apple", "priority": "urgent", "status": "done", "assignee": "me", "project": "Launch" }),
        json!({ "title": "apple", "due_date": "2026-04-01", "labels": ["bug"], "description": "Retry it." }),
        json!({ "title": "Éclair_2.0", "priority": "urgent", "due_date": "2026-05-01", "parent": "ACME-1" }),
        json!({ "title": "APPLE", "priority": "high", "due_date": "2026-05-01", "assignee": "me", "labels": ["bug"] }),
        json!({ "title": "Zebra retrying", "priority": "urgent", "status": "inProgress", "project": "Launch" }),
        json!({ "title": "entry", "status": "done", "labels": ["ui"] }),
    ];
    for ticket in table {
        app.ok(&app.owner, serde_json::from_value::<CreateTicket>(ticket).unwrap()).await;
    }
}

async fn read(app: &Fixture, settings: &str, reach: &Reach) -> Listing {
    app.listing(&app.owner, &settings.parse().unwrap(), reach).await.unwrap()
}

/// "Open 3 1, Done 2".
fn outline(listing: &Listing) -> String {
    let group = |group: &Group| {
        group.page.matches.items.iter().fold(group.name.clone(), |line, row| format!("{line} {}", row.number))
    };
    listing.groups.iter().map(group).collect::<Vec<_>>().join(", ")
}

#[tokio::test]
async fn each_order_pages_through_its_ties_without_gap_or_repeat() {
    Fixture::each(async |app| {
        plant(app).await;
        app.pass(mins(1)).await;
        app.ok(&app.owner, edit(&"ACME-3".into(), json!({ "labels": ["bug", "new"] }))).await;
        let expectations: [(_, &[i64]); 11] = [
            (json!({ "sort": "newest" }), &[7, 6, 5, 4, 3, 2, 1]),
            (json!({ "sort": "oldest" }), &[1, 2, 3, 4, 5, 6, 7]),
            (json!({ "sort": "updated" }), &[3, 7, 6, 5, 4, 2, 1]),
            (json!({ "sort": "priority" }), &[6, 4, 2, 5, 1, 7, 3]),
            (json!({ "sort": "due" }), &[3, 1, 4, 5, 7, 6, 2]),
            (json!({ "sort": "title" }), &[2, 3, 5, 7, 1, 6, 4]),
            (json!({ "sort": "oldest", "label": "bug" }), &[1, 3, 5]),
            (json!({ "sort": "priority", "label": "bug" }), &[5, 1, 3]),
            (json!({ "sort": "priority", "priority": "none,urgent", "status": "done" }), &[2, 7]),
            (json!({ "sort": "oldest", "q": "retry" }), &[1, 3, 6]),
            (json!({ "sort": "oldest", "q": "acme-4" }), &[4]),
        ];
        for (filter, numbers) in expectations {
            let keys: Vec<_> = numbers.iter().map(|number| format!("ACME-{number}")).collect();
            assert_eq!(listed(app, filter.clone()).await, keys, "{filter}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_cursor_of_another_order_is_refused() {
    Fixture::each(async |app| {
        for sort in [Sort::Updated, Sort::Priority, Sort::Due, Sort::Title] {
            let filter = TicketFilter { sort: Some(sort), ..TicketFilter::default() };
            for cursor in ["12", "zz_1"] {
                let paging = Paging { limit: None, cursor: Some(cursor.into()) };
                assert_eq!(code(app.tickets(&app.owner, &filter, &paging).await), Some(Code::Invalid), "{sort}");
            }
        }
    })
    .await;
}

#[tokio::test]
async fn groups_come_in_order_and_leave_out_the_empty_ones() {
    Fixture::each(async |app| {
        plant(app).await;
        for (settings, expected) in [
            ("", " 7 6 5 3 2 1"),
            ("sort=oldest", " 1 2 3 5 6 7"),
            ("layout=list", " 7 6 5 4 3 2 1"),
            ("group=status", "In progress 6, Open 5 4 3 1, Done 7 2"),
            ("group=priority&sort=oldest", "Urgent 2 4 6, High 5, Low 1, No priority 3 7"),
            ("group=assignee", "owner 5 2, Unassigned 7 6 4 3 1"),
            ("group=project&status=done", "Launch 2, No project 7"),
            ("group=label", "bug 5 3 1, ui 7 1, No label 6 4 2"),
            ("group=label&label=ui", "bug 1, ui 7 1"),
            ("layout=board&status=open,blocked,done&q=retry", "Open 1 3, Blocked, Done"),
        ] {
            assert_eq!(outline(&read(app, settings, &Reach::rows(50)).await), expected, "{settings}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_list_pages_across_its_groups_and_passes_over_folded_ones() {
    Fixture::each(async |app| {
        plant(app).await;
        let (mut reach, mut pages) = (Reach::rows(3), Vec::new());
        while pages.is_empty() || reach.cursor.is_some() {
            let listing = read(app, "layout=list&group=label&sort=title", &reach).await;
            pages.push(outline(&listing));
            reach.cursor = listing.next_cursor;
        }
        assert_eq!(pages, ["bug 3 5 1", "ui 7 1, No label 2", "No label 6 4"]);

        let folded = Reach { folded: vec!["open".into()], ..Reach::rows(3) };
        let listing = read(app, "layout=list&group=status", &folded).await;
        assert_eq!((outline(&listing).as_str(), listing.next_cursor), ("In progress 6, Open 5, Done 7 2", None));
    })
    .await;
}

#[tokio::test]
async fn a_listing_reaches_past_a_page_and_stops_at_its_limit() {
    Fixture::each(async |app| {
        futures::future::join_all((0..205).map(|_| app.new_ticket("Same"))).await;
        let listing = read(app, "sort=title", &Reach::rows(203)).await;
        assert!(listing.groups[0].page.matches.items.iter().map(|row| row.number).eq(1..=203));
        assert_eq!(listing.counts.unwrap().total, 205);
        for rows in [0, Reach::MOST_ROWS + 1] {
            let refused = app.listing(&app.owner, &ViewSettings::default(), &Reach::rows(rows)).await;
            assert_eq!(code(refused), Some(Code::LimitExceeded));
        }
    })
    .await;
}

#[tokio::test]
async fn a_board_has_the_top_of_each_column_with_moved_cards_and_the_work_on_them() {
    Fixture::each(async |app| {
        plant(app).await;
        let ([builder], moved) = (team(app, ["builder"]).await, app.get(&"ACME-1".into()).await.id);
        let assignment = start_on(app, &"ACME-6".into(), &builder).await;
        app.ok(&builder, progress(assignment, "Reading the logs\nof last week")).await;

        let reach = Reach { columns: vec![(Status::Done, 2)], moved: vec![moved], ..Reach::rows(1) };
        let board = read(app, "layout=board", &reach).await;
        let columns = "Backlog, Open 5 1, In progress 6, Blocked, In review, Done 7 2, Failed, Cancelled";
        assert_eq!(outline(&board), columns);
        assert_eq!(board.counts.unwrap().of("open"), 4);
        let work: Vec<_> = board.work.iter().map(|work| (work.agent.as_str(), work.update.as_deref())).collect();
        assert_eq!(work, [("builder", Some("Reading the logs"))]);
    })
    .await;
}

#[tokio::test]
async fn counts_agree_with_the_tickets_under_every_filter_and_grouping() {
    Fixture::each(async |app| {
        plant(app).await;
        app.new_ticket("Retry, in the trash").await;
        app.ok(&app.owner, delete(&"ACME-8".into())).await;
        let filters = "status=open,done project=Launch project=none label=bug label=bug&priority=high assignee=me \
                       assignee=none ready=true ready=false ready=true&status=done parent=none q=retry q=%25 sort=due";
        for (filter, &grouping) in filters.split(' ').flat_map(|it| Grouping::ALL.iter().map(move |by| (it, by))) {
            let query = format!("{filter}&layout=list&group={grouping}");
            let (settings, all): (ViewSettings, _) =
                (query.parse().unwrap(), read(app, &query, &Reach::rows(50)).await);
            let groups = all.groups.iter().map(|it| (it.value.clone(), it.page.matches.items.len() as i64));
            let total = app.tickets(&app.owner, &settings.filter, &Paging::default()).await.unwrap().items.len() as i64;
            let truth = Counts { total, groups: BTreeMap::from_iter(groups) };

            assert_eq!(
                app.count_tickets(&app.owner, &settings.filter, grouping, Measure::Tickets).await.unwrap(),
                truth,
                "{query}"
            );
            assert!(read(app, &query, &Reach::rows(1)).await.counts.is_none_or(|counts| counts == truth), "{query}");
            assert_eq!(all.counts, Some(truth), "{query}");
        }
    })
    .await;
}
