//! Makes and removes links on a dependency graph: by dragging and clicking, or with two pickers.

use baton_domain::links::{AddRelation, RelationKind, RemoveRelation};
use baton_domain::tickets::TicketRow;
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use web_sys::{Element, Event};

use super::graph_view::placing;
use crate::tickets::{pickers, search};
use crate::ui::dom::{find, find_all, hit, listen};
use crate::ui::{Choice, Choices, Icon, Picker, effect};
use crate::workspace::{OpenWorkspace, use_workspace};

fn link(workspace: OpenWorkspace, blocker: &str, blocked: &str) {
    let done = format!("{blocker} now blocks {blocked}.");
    workspace.send_undoable(
        AddRelation { ticket: blocker.into(), kind: RelationKind::Blocking, target: blocked.into() },
        |_| done,
    );
}

fn unlink(workspace: OpenWorkspace, [blocker, blocked]: [String; 2]) {
    let done = format!("{blocker} no longer blocks {blocked}.");
    workspace.send_undoable(
        RemoveRelation { ticket: blocker.into(), kind: RelationKind::Blocking, target: blocked.into() },
        |()| done,
    );
}

fn ends_of(cut: &Element) -> Option<[String; 2]> {
    Some([cut.get_attribute("data-blocker")?, cut.get_attribute("data-blocked")?])
}

pub fn link_tools() -> AnyView {
    let workspace = use_workspace();
    effect(move || follow_mouse(workspace));
    let blocked_by = move |TicketRow { id, key, title, .. }| {
        let (label, blocker) = (format!("{key} {title}"), StoredValue::new(key));
        let pick = move |blocked: &TicketRow| link(workspace, &blocker.get_value(), &blocked.key);
        Choice::leading_to(
            label,
            pickers::tickets("Which ticket does it block", move |other| other.id != id, || None, pick),
        )
    };
    let add = Choices::searched("Which ticket comes first", move |typed| {
        search(typed, Callback::new(move |found: Vec<_>| found.into_iter().map(blocked_by).collect()))
    });
    let remove = Choices::among("Remove a link", move || {
        let choice = |ends: [String; 2]| Choice::new(ends.join(" blocks "), move || unlink(workspace, ends.clone()));
        find_all(".graph-cut").iter().filter_map(ends_of).map(choice).collect()
    });
    view! {
        <Picker class="button add-link" label="Add link" choices=add>
            {Icon::Link.view()}
            "Add link"
        </Picker>
        <Picker class="button quiet remove-link" label="Remove link" choices=remove>
            "Remove link"
        </Picker>
    }
    .into_any()
}

fn follow_mouse(workspace: OpenWorkspace) {
    let port = StoredValue::new(None::<SendWrapper<Element>>);
    let let_go = move || {
        find(".graph-new-link").inspect(|line| _ = line.remove_attribute("data-shown"));
        port.write_value().take()?.get_attribute("data-blocker")
    };
    listen("mousedown", move |event: MouseEvent| {
        if let Some(held) = hit(&event, ".graph-port").filter(|_| event.button() == 0) {
            event.prevent_default();
            port.set_value(Some(SendWrapper::new(held)));
        }
    });
    listen("mousemove", move |event: MouseEvent| _ = port.read_value().as_ref().and_then(|port| stretch(port, &event)));
    listen("mouseup", move |event: Event| {
        let (blocker, node) = (let_go(), hit(&event, "a.graph-node").map(|node| node.id()));
        if let Some((blocker, blocked)) =
            blocker.zip(node.as_ref().and_then(|id| id.strip_prefix("node-"))).filter(|(one, other)| one != other)
        {
            link(workspace, &blocker, blocked);
        }
    });
    listen("keydown", move |event: KeyboardEvent| _ = (event.key() == "Escape").then(let_go));
    listen("click", move |event: Event| {
        hit(&event, ".graph-cut").as_ref().and_then(ends_of).into_iter().for_each(|ends| unlink(workspace, ends))
    });
}

/// Draws the new link from its port to the pointer.
fn stretch(port: &Element, event: &MouseEvent) -> Option<()> {
    let (line, (scale, [left, top])) = (find(".graph-new-link")?, placing(&find("svg.graph")?));
    let [x, y] = [f64::from(event.client_x()) - left, f64::from(event.client_y()) - top]
        .map(|it| ((it / scale) as i32).to_string());
    for (name, value) in [
        ("x1", port.get_attribute("cx")?),
        ("y1", port.get_attribute("cy")?),
        ("x2", x),
        ("y2", y),
        ("data-shown", String::new()),
    ] {
        line.set_attribute(name, &value).ok()?;
    }
    Some(())
}
