//! Every change that can be asked for: one table of the commands, who may issue each, and what it answers.

use serde::{Deserialize, Serialize};

use crate::audit::{Redact, Redacted};
use crate::reply::{Reply, Storable};
use crate::{
    agents::*, assignments::*, channels::*, coding::*, collaborators::*, delegation::*, following::*, handoffs::*,
    import::*, inbox::*, iterations::*, labels::*, links::*, mail::*, members::*, pipelines::*, plans::*, projects::*,
    sync::*, teams::*, templates::*, tickets::*, undo::*, views::*, webhooks::*,
};

/// One kind of command, with the type of its answer.
pub trait Action: Into<Command> + Serialize {
    /// Its variant of [`Command`].
    const NAME: &str;

    type Reply: Storable + serde::de::DeserializeOwned;

    /// The answer, if `reply` is to this kind of command.
    fn reply(reply: Reply) -> Option<Self::Reply>;
}

/// Hands the table of commands to another macro, as `Name(Access) -> Reply,` lines.
#[macro_export]
macro_rules! with_commands {
    ($callback:ident) => {
        $callback! {
            CreateTicket(Participant) -> Ticket,
            EditTicket(Participant) -> Ticket,
            SetStatus(Participant) -> StatusOutcome,
            RankTicket(Participant) -> Ticket,
            LinkPullRequest(Participant) -> Ticket,
            UnlinkPullRequest(Participant) -> Ticket,
            DeleteTicket(HumanContributor) -> Deleted,
            RestoreTicket(HumanContributor) -> Restored,
            AddRelation(Participant) -> Relation,
            RemoveRelation(Participant) -> (),
            SetCollaborator(Participant) -> Collaborator,
            RemoveCollaborator(Participant) -> (),
            PostComment(Participant) -> Message,

            CreateProject(Contributor) -> Project,
            EditProject(Contributor) -> Project,
            DeleteProject(HumanContributor) -> (),
            AddProjectMember(HumanContributor) -> Member,
            RemoveProjectMember(Person) -> (),
            PostProjectUpdate(Contributor) -> ProjectUpdate,
            DeleteProjectUpdate(HumanContributor) -> (),

            CreateIteration(HumanContributor) -> Iteration,
            EditIteration(HumanContributor) -> Iteration,
            DeleteIteration(HumanContributor) -> (),

            CreateTemplate(HumanContributor) -> Template,
            EditTemplate(HumanContributor) -> Template,
            DeleteTemplate(HumanContributor) -> (),
            UseTemplate(Contributor) -> Ticket,

            EditLabel(Admin) -> Label,
            DeleteLabel(Admin) -> (),

            SaveView(Person) -> SavedView,
            EditView(Person) -> SavedView,
            DeleteView(Person) -> (),

            RenameWorkspace(Admin) -> Workspace,
            RenameSelf(Person) -> Member,
            SetRole(Admin) -> Member,
            RemoveMember(Person) -> (),
            Invite(Admin) -> Issued<Invitation>,
            RevokeInvitation(Admin) -> (),
            CreateToken(Person) -> Issued<Token>,
            RevokeToken(Person) -> (),
            Redact(Owner) -> Redacted,

            CreateAgent(Admin) -> Issued<Agent>,
            EditAgent(Admin) -> Agent,
            SetPaused(HumanContributor) -> (),
            NoteOffer(System) -> (),
            EditPolicy(Admin) -> Policy,
            RotateJoinToken(Admin) -> JoinToken,
            RequestToJoin(System) -> JoinRequest,
            ApproveJoin(Admin) -> Agent,
            RejectJoin(Admin) -> (),
            CloseJoin(System) -> Joined,

            CreateChannel(Contributor) -> Channel,
            EditChannel(HumanContributor) -> Channel,
            SetListening(Contributor) -> Channel,
            PostMessage(Participant) -> Message,
            EditMessage(Participant) -> Message,
            AnnounceArtifact(Participant) -> Artifact,
            ClaimUpload(System) -> (),
            MarkArtifactStored(System) -> Artifact,
            PublishArtifact(Participant) -> Artifact,
            DeleteArtifact(Participant) -> (),

            Assign(Contributor) -> Assignment,
            ClaimTicket(Contributor) -> Assignment,
            Acknowledge(Contributor) -> Assignment,
            IssueRunToken(Contributor) -> Issued<RunToken>,
            ReportProgress(Contributor) -> Assignment,
            ReportUsage(Contributor) -> Assignment,
            Complete(Contributor) -> Assignment,
            Escalate(Contributor) -> Assignment,
            TakeFollowUps(Contributor) -> Assignment,
            CancelAssignment(Contributor) -> Assignment,
            ResolveEscalation(HumanContributor) -> Assignment,
            ExtendAssignment(HumanContributor) -> Assignment,
            AcceptLateResult(HumanContributor) -> Assignment,
            GiveUp(HumanContributor) -> Assignment,
            ReviewTicket(Contributor) -> Ticket,
            StartNow(Contributor) -> Assignment,
            FireTimer(System) -> (),

            AppendTranscript(Contributor) -> (),
            AskPermission(Contributor) -> (),
            AnswerPermission(HumanContributor) -> Assignment,
            ReportCheck(Contributor) -> (),
            ReportDiff(Contributor) -> (),
            ReportBranch(Contributor) -> (),
            ReportMerge(Contributor) -> (),
            NotePullRequest(System) -> (),

            RunPlan(Contributor) -> Plan,
            SteerPlan(Contributor) -> Plan,
            EditPlan(HumanContributor) -> Plan,

            Delegate(Contributor) -> Delegated,
            DelegateTicket(Contributor) -> Ticket,
            SetChannelAutonomy(Admin) -> Channel,
            DecideApproval(HumanContributor) -> Approval,
            SetTicketBudget(HumanContributor) -> Ticket,

            SendHandoff(Contributor) -> Handoff,
            AcknowledgeHandoff(Contributor) -> Handoff,
            DeclineHandoff(Contributor) -> Handoff,
            SubmitReceipt(Contributor) -> Handoff,
            VerifyReceipt(Contributor) -> Handoff,
            ExtendHandoff(Contributor) -> Handoff,
            ReassignHandoff(Contributor) -> Handoff,
            CancelHandoff(Contributor) -> Handoff,

            CreateTeam(Admin) -> Team,
            EditTeam(Admin) -> Team,
            DeleteTeam(Admin) -> (),
            Undo(HumanParticipant) -> UndoReport,

            CreatePipeline(HumanContributor) -> Pipeline,
            EditPipeline(HumanContributor) -> Pipeline,
            DeletePipeline(HumanContributor) -> (),
            RetryRun(HumanContributor) -> Run,
            CancelRun(HumanContributor) -> Run,
            DecideStep(HumanContributor) -> Run,
            FollowLog(System) -> bool,

            CreateWebhook(Admin) -> KeyedWebhook,
            EditWebhook(Admin) -> Webhook,
            DeleteWebhook(Admin) -> (),
            RotateWebhookSecret(Admin) -> KeyedWebhook,
            PingWebhook(Admin) -> WebhookDelivery,
            ResendDelivery(Admin) -> WebhookDelivery,
            ClaimDelivery(System) -> Option<WebhookDelivery>,
            SettleDelivery(System) -> (),

            MarkRead(Anyone) -> (),
            Dismiss(Anyone) -> (),
            Snooze(Anyone) -> (),
            Follow(Anyone) -> (),

            ChooseMail(Person) -> (),
            SendTestMail(Admin) -> OutboxEntry,
            GatherMail(System) -> (),

            RecordImport(Admin) -> (),
            RememberSource(System) -> (),
            ImportProjects(System) -> Vec<Note>,
            AdoptPlanning(System) -> Vec<Note>,
            ImportTickets(System) -> Stored,
            ImportRelations(System) -> Vec<Note>,

            CreateConnection(Admin) -> Connection,
            EditConnection(Admin) -> Connection,
            DeleteConnection(Admin) -> (),
            PublishTicket(HumanContributor) -> (),
            TieTicket(HumanContributor) -> (),
            SendComment(Contributor) -> (),
            RefreshTickets(System) -> (),
            RefreshComments(System) -> (),
            MarkGone(System) -> (),
            ClaimSending(System) -> bool,
            SettlePush(System) -> (),
        }
    };
}

macro_rules! declare {
    ($($name:ident($access:ident) -> $reply:ty,)+) => {
        /// A change, as data.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Command {
            $($name($name),)+
        }



        impl Command {
            pub const fn access(&self) -> Access {
                match self {
                    $(Self::$name(_) => Access::$access,)+
                }
            }
        }



        $(
            impl From<$name> for Command {
                fn from(action: $name) -> Self {
                    Self::$name(action)
                }
            }

            impl Action for $name {
                const NAME: &str = stringify!($name);

                type Reply = $reply;

                fn reply(reply: Reply) -> Option<$reply> {
                    if let Reply::$name(reply) = reply { Some(*reply) } else { None }
                }
            }
        )+
    };
}

with_commands!(declare);
