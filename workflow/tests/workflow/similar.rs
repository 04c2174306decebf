use futures::future::join_all;

use crate::shorthand::*;

async fn similar(app: &Fixture, title: &str) -> Vec<i64> {
    let found = app.similar_tickets(&app.owner, title).await.unwrap();
    found.iter().map(|ticket| app.owner.workspace.ticket_number(&ticket.key).unwrap()).collect()
}

#[tokio::test]
async fn titles_are_ranked_by_the_significant_words_that_they_share() {
    Fixture::each(async |app| {
        let titles = [
            "Retry failed payments",
            "Payment page is slow",
            "The payment form of the café",
            "Start the import",
            "修复用户登录失败",
            "Payment retries fail",
        ];
        for title in titles {
            app.new_ticket(title).await;
        }
        app.ok(&app.owner, delete(&"ACME-6".into())).await;
        app.ok(&app.owner, comment(&"ACME-4".into(), "Payment retries")).await;
        app.ok(&app.stranger().await, CreateTicket::titled("Retry failed payments")).await;

        let expectations: [(&str, &[i64]); 7] = [
            ("Payment retries are failing on Mondays", &[1, 3, 2]),
            ("slow payment", &[2, 3, 1]),
            ("CAFE", &[3]),
            ("登录很慢", &[5]),
            ("art", &[]),
            ("is the", &[]),
            ("\"*\" OR %", &[]),
        ];
        for (title, numbers) in expectations {
            assert_eq!(similar(app, title).await, numbers, "{title}");
        }
    })
    .await;
}

#[tokio::test]
async fn an_old_ticket_is_found_behind_many_that_share_one_word() {
    Fixture::each(async |app| {
        app.new_ticket("Login page timeout").await;
        let newer = ["Login", "Page", "Timeout"].repeat(210);
        join_all(newer.into_iter().map(|title| app.new_ticket(title))).await;
        let found = similar(app, "Timeout on the login page in Safari").await;
        assert_eq!((found[0], found.len()), (1, 5));
    })
    .await;
}
