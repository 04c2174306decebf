//! An attachment lasts while a text links to it, and until it is deleted.

use crate::shorthand::*;

async fn attach(app: &Fixture, uploader: &Actor) -> Artifact {
    let file = serde_json::json!({ "filename": "a.txt", "content_type": "text/plain", "size_bytes": 1 });
    let artifact = app.ok(uploader, from::<AnnounceArtifact>(file)).await.id;
    let system = app.system_actor("acme", Via::Page).await.unwrap();
    app.ok(&system, ClaimUpload { artifact, claimed: true }).await;
    assert_eq!(app.refused(&system, ClaimUpload { artifact, claimed: true }).await.code, Code::AlreadyExists);
    app.ok(&system, MarkArtifactStored { artifact }).await;
    app.ok(uploader, PublishArtifact { artifact }).await
}

#[tokio::test]
async fn one_that_is_never_posted_is_swept_and_one_that_is_can_be_deleted() {
    Fixture::each(async |app| {
        let (ann, bob, [ticket]) =
            (app.person("ann", Role::Member).await, app.person("bob", Role::Member).await, tickets(app).await);
        let (posted, unposted) = (attach(app, &ann).await, attach(app, &ann).await);
        app.ok(&ann, comment(&ticket, &posted.markdown(&ann.workspace))).await;
        app.pass(UNPOSTED).await;
        assert_eq!(app.discarded_files().await.unwrap(), [(ann.workspace.id, unposted.id)]);
        assert_eq!(app.ticket_page(&ann, &ticket).await.unwrap().files, std::slice::from_ref(&posted));

        assert_eq!(app.refused(&bob, DeleteArtifact { artifact: posted.id }).await.code, Code::Forbidden);
        app.ok(&ann, DeleteArtifact { artifact: posted.id }).await;
        assert_eq!(code(app.artifact(&ann, posted.id).await), Some(Code::NotFound));
        assert_eq!(app.discarded_files().await.unwrap().len(), 2);
    })
    .await;
}
