//! What protects a person in a browser: the cookie, the content policy, the refusal of other sites, the throttle.

use baton_domain::members::Role;
use baton_workflow::testing::PASSWORD;
use jiff::SignedDuration;
use reqwest::Method;
use serde_json::json;

use crate::app::{Builder, on_each_database};
use crate::browser::Browser;
use crate::client::send;

const TICKETS: &str = "/w/acme/tickets";

#[tokio::test]
async fn the_cookie_is_hidden_from_scripts_and_other_sites_and_is_secure_under_https() {
    for public_url in [None, Some("https://baton.example.com")] {
        Builder { public_url, ..Builder::default() }
            .on_each_database(async |app| {
                let reply = Browser::new(&app.url).sign_in("ada", PASSWORD).await;
                let attributes: Vec<_> = reply.header("set-cookie").split("; ").collect();
                assert!(attributes.contains(&"HttpOnly") && attributes.contains(&"SameSite=Lax"), "{attributes:?}");
                assert_eq!(attributes.contains(&"Secure"), public_url.is_some());
                assert_eq!(reply.headers.contains_key("strict-transport-security"), public_url.is_some());
            })
            .await;
    }
}

/// Leptos renders the parts of one page on several threads, which share the frame.
#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn pages_that_render_side_by_side_all_succeed() {
    on_each_database(async |app| {
        let browser = Browser::signed_in(&app.url, "ada").await;
        let pages = futures::future::join_all((0..40).map(|_| browser.open("/w/acme/tickets/new"))).await;
        assert!(pages.iter().all(|page| page.status == 200));
    })
    .await;
}

#[tokio::test]
async fn signing_in_or_out_voids_the_earlier_cookie() {
    on_each_database(async |app| {
        let mut browser = Browser::signed_in(&app.url, "ada").await;
        let earlier = browser.clone();
        browser.sign_in("ada", PASSWORD).await.expect(200);
        assert_eq!((earlier.open(TICKETS).await.status, browser.open(TICKETS).await.status), (303, 200));

        send(browser.at(Method::POST, "/fn/sign_out")).await.expect(200);
        assert_eq!(browser.open(TICKETS).await.status, 303);
    })
    .await;
}

#[tokio::test]
async fn a_page_runs_only_the_scripts_that_bear_its_own_nonce() {
    on_each_database(async |app| {
        app.owner.create_tickets(&["</script><script>alert(1)</script>"]).await;
        let browser = Browser::signed_in(&app.url, "ada").await;
        let (page, again) = (browser.open(TICKETS).await, browser.open(TICKETS).await);

        let policy = page.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe-inline"), "{policy}");
        assert_ne!(policy, again.header("content-security-policy"));
        let nonce = policy.split_once("'nonce-").unwrap().1.split_once('\'').unwrap().0;
        assert!(page.text.contains("alert(1)"));
        for script in page.text.split("<script").skip(1) {
            assert!(script.split_once('>').unwrap().0.contains(nonce), "{script:.200}");
        }
        assert_eq!([page.header("x-content-type-options"), page.header("x-frame-options")], ["nosniff", "DENY"]);
    })
    .await;
}

#[tokio::test]
async fn a_write_is_taken_from_this_site_by_either_loopback_name_and_from_no_other() {
    on_each_database(async |app| {
        let browser = Browser::signed_in(&app.url, "ada").await;
        let by_address = app.url.trim_start_matches("http://");
        let by_name = &*by_address.replace("127.0.0.1", "localhost");
        for (host, origin, fetch_site, status) in [
            (by_address, by_address, Some("same-origin"), 200),
            (by_name, by_name, Some("same-origin"), 200),
            (by_name, by_name, None, 200),
            (by_address, "other.example", Some("cross-site"), 403),
            (by_address, "other.example", None, 403),
            (by_name, "localhost:1", Some("same-site"), 403),
            (by_name, "localhost:1", None, 403),
        ] {
            let form = browser.at(Method::POST, "/fn/create_ticket").form(&[("slug", "acme"), ("title", origin)]);
            let form = form.header("host", host).header("origin", format!("http://{origin}"));
            let form = fetch_site.into_iter().fold(form, |form, site| form.header("sec-fetch-site", site));
            assert_eq!(send(form).await.status, status, "{origin} to {host}");
        }
        assert_eq!(app.owner.get("/ticket-counts").await.expect(200), json!({ "open": 3 }));
    })
    .await;
}

#[tokio::test]
async fn after_five_failures_even_the_right_password_must_wait() {
    on_each_database(async |app| {
        let mut browser = Browser::new(&app.url);
        for _ in 0..5 {
            browser.sign_in("ada", "a wrong guess").await.expect(401);
        }
        browser.sign_in("ada", PASSWORD).await.expect(429);
        app.clock.advance(SignedDuration::from_mins(1));
        browser.sign_in("ada", PASSWORD).await.expect(200);
    })
    .await;
}

#[tokio::test]
async fn a_form_is_bound_by_the_body_limit_too() {
    on_each_database(async |app| {
        let reply = Browser::new(&app.url).sign_in("ada", &"x".repeat(1 << 20)).await;
        reply.expect_problem(413, "too_large", "1 MB");
    })
    .await;
}

#[tokio::test]
async fn a_row_that_was_written_before_follows_its_ticket_its_reader_and_the_clock() {
    on_each_database(async |app| {
        app.owner.create_tickets(&["First"]).await;
        app.person("Vic", Role::Viewer).await;
        let (ada, vic) = (Browser::signed_in(&app.url, "ada").await, Browser::signed_in(&app.url, "vic").await);
        let row = async |browser: &Browser| {
            let page = browser.open("/w/acme/tickets").await.text;
            page.split_once(r#"data-key="ACME-1""#).unwrap().1.split_once("</li>").unwrap().0.to_owned()
        };
        let first = row(&ada).await;
        assert!(first.contains(">First<") && first.contains(">now<") && first.contains("<button"), "{first}");
        assert_eq!(row(&ada).await, first);
        assert!(!row(&vic).await.contains("<button"));
        assert_eq!(row(&ada).await, first);

        app.clock.advance(SignedDuration::from_mins(5));
        assert!(row(&ada).await.contains(">5m<"));
        app.owner.patch("/tickets/ACME-1", json!({ "title": "Second" })).await.expect(200);
        assert!(row(&ada).await.contains(">Second<"));
        assert!(ada.open("/w/acme/tickets/ACME-1").await.text.contains("<title>ACME-1 Second · Baton</title>"));
    })
    .await;
}
