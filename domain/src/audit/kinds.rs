//! The words of the audit trail. Stored events hold them, so none is ever renamed or removed.

use crate::{assignments::AssignmentStatus, tickets::Status};

vocabulary! {
    pub enum EventKind("kind of event") {
        TicketCreated = "TicketCreated",
        TicketUpdated = "TicketUpdated",
        TicketAssigned = "TicketAssigned",
        TicketUnassigned = "TicketUnassigned",
        TicketParentChanged = "TicketParentChanged",
        TicketStatusChanged = "TicketStatusChanged",
        TicketCompleted = "TicketCompleted",
        TicketFailed = "TicketFailed",
        TicketCancelled = "TicketCancelled",
        TicketMoveIgnored = "TicketMoveIgnored",
        TicketDeleted = "TicketDeleted",
        TicketRestored = "TicketRestored",
        LinkAdded = "LinkAdded",
        LinkRemoved = "LinkRemoved",
        CollaboratorChanged = "CollaboratorChanged",
        MessagePosted = "MessagePosted",
        MessageEdited = "MessageEdited",
        ProjectCreated = "ProjectCreated",
        ProjectUpdated = "ProjectUpdated",
        ProjectDeleted = "ProjectDeleted",
        ProjectMemberAdded = "ProjectMemberAdded",
        ProjectMemberRemoved = "ProjectMemberRemoved",
        ProjectUpdatePosted = "ProjectUpdatePosted",
        ProjectUpdateDeleted = "ProjectUpdateDeleted",
        IterationCreated = "IterationCreated",
        IterationUpdated = "IterationUpdated",
        IterationClosed = "IterationClosed",
        IterationDeleted = "IterationDeleted",
        TemplateCreated = "TemplateCreated",
        TemplateUpdated = "TemplateUpdated",
        TemplateDeleted = "TemplateDeleted",
        LabelUpdated = "LabelUpdated",
        LabelDeleted = "LabelDeleted",
        ViewShared = "ViewShared",
        ViewUpdated = "ViewUpdated",
        ViewUnshared = "ViewUnshared",
        ViewDeleted = "ViewDeleted",
        WorkspaceCreated = "WorkspaceCreated",
        WorkspaceUpdated = "WorkspaceUpdated",
        MemberJoined = "MemberJoined",
        MemberRenamed = "MemberRenamed",
        MemberRoleChanged = "MemberRoleChanged",
        MemberRemoved = "MemberRemoved",
        PasswordChanged = "PasswordChanged",
        EmailChanged = "EmailChanged",
        AgentCreated = "AgentCreated",
        AgentUpdated = "AgentUpdated",
        AgentPaused = "AgentPaused",
        AgentResumed = "AgentResumed",
        AgentResting = "AgentResting",
        AllAgentsPaused = "AllAgentsPaused",
        AllAgentsResumed = "AllAgentsResumed",
        JoinTokenRotated = "JoinTokenRotated",
        JoinRequested = "JoinRequested",
        JoinApproved = "JoinApproved",
        JoinRejected = "JoinRejected",
        JoinWithdrawn = "JoinWithdrawn",
        ChannelCreated = "ChannelCreated",
        ChannelUpdated = "ChannelUpdated",
        ListenerAdded = "ListenerAdded",
        ListenerRemoved = "ListenerRemoved",
        ArtifactPublished = "ArtifactPublished",
        FileAttached = "FileAttached",
        FileDeleted = "FileDeleted",
        AssignmentCreated = "AssignmentCreated",
        AssignmentDispatched = "AssignmentDispatched",
        AssignmentRequeued = "AssignmentRequeued",
        AssignmentReleased = "AssignmentReleased",
        AssignmentDiverted = "AssignmentDiverted",
        AssignmentAccepted = "AssignmentAccepted",
        AssignmentUpdated = "AssignmentUpdated",
        AssignmentCompleted = "AssignmentCompleted",
        AssignmentFailed = "AssignmentFailed",
        AssignmentCancelled = "AssignmentCancelled",
        AssignmentTimedOut = "AssignmentTimedOut",
        AssignmentEscalated = "AssignmentEscalated",
        AssignmentExtended = "AssignmentExtended",
        EscalationResolved = "EscalationResolved",
        FollowUpSent = "FollowUpSent",
        FollowUpTaken = "FollowUpTaken",
        ChangesRequested = "ChangesRequested",
        UsageReported = "UsageReported",
        LateResultAccepted = "LateResultAccepted",
        WorkGivenUp = "WorkGivenUp",
        PermissionRequested = "PermissionRequested",
        PermissionAnswered = "PermissionAnswered",
        CheckRun = "CheckRun",
        BranchReported = "BranchReported",
        MergeApproved = "MergeApproved",
        MergeFailed = "MergeFailed",
        BranchMerged = "BranchMerged",
        PullRequestUpdated = "PullRequestUpdated",
        ChecksChanged = "ChecksChanged",
        PlanStarted = "PlanStarted",
        PlanUpdated = "PlanUpdated",
        PlanPaused = "PlanPaused",
        PlanResumed = "PlanResumed",
        PlanStopped = "PlanStopped",
        PlanFinished = "PlanFinished",
        DecisionRequested = "DecisionRequested",
        DecisionDismissed = "DecisionDismissed",
        DelegationRefused = "DelegationRefused",
        AutonomyChanged = "AutonomyChanged",
        ApprovalDecided = "ApprovalDecided",
        BudgetStopped = "BudgetStopped",
        HandoffSent = "HandoffSent",
        HandoffOverdue = "HandoffOverdue",
        HandoffDeadlineReached = "HandoffDeadlineReached",
        HandoffExtended = "HandoffExtended",
        HandoffFailed = "HandoffFailed",
        HandoffClosed = "HandoffClosed",
        ReceiptSubmitted = "ReceiptSubmitted",
        ReceiptVerified = "ReceiptVerified",
        ReceiptRejected = "ReceiptRejected",
        InvitationCreated = "InvitationCreated",
        InvitationRevoked = "InvitationRevoked",
        TokenCreated = "TokenCreated",
        TokenRevoked = "TokenRevoked",
        ContentRedacted = "ContentRedacted",
        ImportStarted = "ImportStarted",
        ConnectionCreated = "ConnectionCreated",
        ConnectionUpdated = "ConnectionUpdated",
        ConnectionDeleted = "ConnectionDeleted",
        TicketPublished = "TicketPublished",
        TicketTied = "TicketTied",
        TicketPushed = "TicketPushed",
        TicketPushRefused = "TicketPushRefused",
        TicketGoneRemotely = "TicketGoneRemotely",
        CommentShared = "CommentShared",
        TeamCreated = "TeamCreated",
        TeamUpdated = "TeamUpdated",
        TeamDeleted = "TeamDeleted",
        PipelineCreated = "PipelineCreated",
        PipelineUpdated = "PipelineUpdated",
        PipelineDeleted = "PipelineDeleted",
        PipelineRunStarted = "PipelineRunStarted",
        PipelineStepCompleted = "PipelineStepCompleted",
        PipelineStepApproved = "PipelineStepApproved",
        PipelineCalled = "PipelineCalled",
        PipelineRunCompleted = "PipelineRunCompleted",
        PipelineRunFailed = "PipelineRunFailed",
        PipelineRunCancelled = "PipelineRunCancelled",
        PipelineRunRetried = "PipelineRunRetried",
        WebhookCreated = "WebhookCreated",
        WebhookUpdated = "WebhookUpdated",
        WebhookDeleted = "WebhookDeleted",
        WebhookDisabled = "WebhookDisabled",
        WebhookSecretRotated = "WebhookSecretRotated",
        WebhookPinged = "WebhookPinged",
        DeliveryResent = "DeliveryResent",
        ChangesUndone = "ChangesUndone",
    }
}

impl EventKind {
    /// Every kind of a ticket's move to another status.
    pub const MOVES: [Self; 4] =
        [Self::TicketStatusChanged, Self::TicketCompleted, Self::TicketFailed, Self::TicketCancelled];

    /// The kind of a ticket's move to `status`.
    pub const fn of_move(status: Status) -> Self {
        match status {
            Status::Done => Self::TicketCompleted,
            Status::Failed => Self::TicketFailed,
            Status::Cancelled => Self::TicketCancelled,
            _ => Self::TicketStatusChanged,
        }
    }

    /// The kind of an assignment's coming into `status`.
    pub const fn of_assignment(status: AssignmentStatus) -> Self {
        match status {
            AssignmentStatus::Queued => Self::AssignmentCreated,
            AssignmentStatus::Dispatched => Self::AssignmentDispatched,
            AssignmentStatus::Accepted => Self::AssignmentAccepted,
            AssignmentStatus::Running => Self::AssignmentUpdated,
            AssignmentStatus::Completed => Self::AssignmentCompleted,
            AssignmentStatus::Failed => Self::AssignmentFailed,
            AssignmentStatus::Cancelled => Self::AssignmentCancelled,
            AssignmentStatus::TimedOut => Self::AssignmentTimedOut,
        }
    }

    /// Whether it records an edit, with the values before and after.
    pub fn is_edit(self) -> bool {
        use EventKind::*;
        matches!(
            self,
            TicketUpdated
                | MessageEdited
                | ProjectUpdated
                | IterationUpdated
                | TemplateUpdated
                | LabelUpdated
                | ViewUpdated
                | WorkspaceUpdated
                | AgentUpdated
                | PlanUpdated
                | ConnectionUpdated
                | TeamUpdated
                | PipelineUpdated
                | WebhookUpdated
        )
    }

    /// Whether it records something that was asked for and not done.
    pub const fn is_refusal(self) -> bool {
        matches!(self, Self::TicketMoveIgnored | Self::DelegationRefused)
    }

    /// Whether someone may have lost access by it.
    pub const fn ends_access(self) -> bool {
        matches!(self, Self::MemberRemoved | Self::TokenRevoked | Self::PasswordChanged)
    }

    /// Whether work that waits for its ticket may stand otherwise after it.
    pub const fn concerns_waiting_work(self) -> bool {
        use EventKind::*;
        matches!(
            self,
            TicketAssigned
                | TicketUnassigned
                | TicketParentChanged
                | TicketStatusChanged
                | TicketCompleted
                | TicketFailed
                | TicketCancelled
                | TicketDeleted
                | TicketRestored
                | LinkAdded
                | LinkRemoved
                | AssignmentCreated
                | AssignmentCompleted
                | AssignmentFailed
                | AssignmentCancelled
                | AssignmentTimedOut
        )
    }

    /// Whether someone may see more or less after it.
    pub const fn changes_scope(self) -> bool {
        use EventKind::*;
        matches!(
            self,
            MemberRoleChanged
                | ProjectCreated
                | ProjectUpdated
                | ProjectDeleted
                | ProjectMemberAdded
                | ProjectMemberRemoved
        )
    }

    /// "Ticket created" for `TicketCreated`.
    pub fn label(self) -> String {
        let mut label = String::new();
        for c in self.as_str().chars() {
            match c.is_ascii_uppercase() && !label.is_empty() {
                true => label.extend([' ', c.to_ascii_lowercase()]),
                false => label.push(c),
            }
        }
        label
    }
}

vocabulary! {
    pub enum Field("field") {
        Title = "title",
        Description = "description",
        Status = "status",
        Priority = "priority",
        Labels = "labels",
        DueDate = "due_date",
        StartDate = "start_date",
        Estimate = "estimate",
        Iteration = "iteration",
        Rank = "rank",
        EndDate = "end_date",
        Repeats = "repeats",
        Health = "health",
        Assignee = "assignee",
        Parent = "parent",
        Project = "project",
        LinkedPrs = "linked_prs",
        ErrorMessage = "error_message",
        CreatedBy = "created_by",
        RawStatus = "raw_status",
        Url = "url",
        ExternalAssignee = "external_assignee",
        Relation = "relation",
        Collaborator = "collaborator",
        Content = "content",
        Message = "message_id",
        Name = "name",
        Color = "color",
        Lead = "lead",
        TargetDate = "target_date",
        ProjectStatus = "project_status",
        Visibility = "visibility",
        Member = "member",
        TakesWorkFrom = "takes_work_from",
        Query = "query",
        Tracker = "tracker",
        ReadOnly = "read_only",
        Role = "role",
        Digest = "digest",
        Autonomy = "autonomy",
        Budget = "budget_cents",
        Handoff = "handoff",
        Approval = "approval",
        Code = "code",
        UnreportedRunCap = "unreported_run_cap",
        TimeZone = "time_zone",
        Agent = "agent",
        AssignmentStatus = "assignment_status",
        Deadline = "deadline",
        CostCents = "cost_cents",
        Tokens = "tokens",
        Artifact = "artifact",
        Recipient = "recipient",
        Decision = "decision",
        Capabilities = "capabilities",
        Delivery = "delivery",
        FallbackAgent = "fallback_agent",
        MaxParallel = "max_parallel",
        AckTimeout = "ack_timeout_seconds",
        RunTimeout = "run_timeout_seconds",
        RenewOnProgress = "renew_on_progress",
        Coordinator = "coordinator",
        TicketLoopLimit = "ticket_loop_limit",
        ChannelLoopLimit = "channel_loop_limit",
        ChainLoopLimit = "chain_loop_limit",
        Team = "team",
        Pipeline = "pipeline",
        Step = "step",
        Definition = "definition",
        Transcript = "transcript",
        Answer = "answer",
        Checks = "checks",
        Commit = "commit",
        Branch = "branch",
        PullRequest = "pull_request",
        State = "state",
        SyncIssues = "sync_issues",
        Merges = "merges",
        Archived = "archived",
    }
}

impl Field {
    pub fn label(self) -> String {
        match self {
            Self::LinkedPrs => "pull requests".into(),
            Self::ErrorMessage => "reason for failure".into(),
            Self::CreatedBy => "author".into(),
            Self::ProjectStatus => "status".into(),
            Self::Color => "colour".into(),
            Self::Rank => "place in the order".into(),
            Self::Budget => "budget".into(),
            Self::CostCents => "cost".into(),
            Self::RawStatus => "status in its tracker".into(),
            Self::ExternalAssignee => "assignee in its tracker".into(),
            Self::Url => "link".into(),
            Self::TakesWorkFrom => "people who can give it work".into(),
            Self::MaxParallel => "most runs at once".into(),
            Self::AckTimeout => "time to acknowledge".into(),
            Self::RunTimeout => "time to finish".into(),
            Self::UnreportedRunCap => "limit on runs with no reported cost".into(),
            _ => self.as_str().replace('_', " "),
        }
    }
}

vocabulary! {
    pub enum ActorKind("kind of actor") {
        Human = "human",
        Agent = "agent",
        System = "system",
    }
}
