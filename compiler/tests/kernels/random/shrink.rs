//! Makes a failing case small, by editing the tree of decisions that it came from.

use super::tape::{LIST, Node};

/// The most cases to try, so that a hang is reported in bounded time.
const BUDGET: usize = 1500;

/// `generate` gives a tree's case and the tree as it was really used.
pub fn shrink(
    tree: Node,
    generate: impl Fn(Node) -> (String, Node),
    mut fails: impl FnMut(&str) -> bool,
) -> String {
    let (mut text, mut tree) = generate(tree);
    let mut tried = std::collections::HashSet::new();
    loop {
        let before = tree.clone();
        let mut position = 0;
        while let Some(node) = nth(&mut tree, &mut { position }) {
            let accepted = simpler(node).into_iter().find_map(|replacement| {
                let mut edited = tree.clone();
                *nth(&mut edited, &mut { position })? = replacement;
                let (candidate, edited) = generate(edited);
                let is_smaller = (candidate.len(), weight(&edited)) < (text.len(), weight(&tree));
                let is_new = || tried.len() < BUDGET && tried.insert(candidate.clone());
                (is_smaller && (candidate == text || { is_new }() && fails(&candidate)))
                    .then_some((candidate, edited))
            });
            match accepted {
                Some(smaller) => (text, tree) = smaller,
                None => position += 1,
            }
        }
        if tree == before {
            return text;
        }
    }
}

/// Counts in preorder, so that large parts go before their details are looked at.
fn nth<'a>(node: &'a mut Node, position: &mut usize) -> Option<&'a mut Node> {
    if *position == 0 {
        return Some(node);
    }
    *position -= 1;
    node.children.iter_mut().find_map(|child| nth(child, position))
}

fn weight(node: &Node) -> u128 {
    node.decisions.iter().map(|&decision| u128::from(decision)).chain(node.children.iter().map(weight)).sum()
}

/// Replacements for a node, the boldest first.
fn simpler(node: &Node) -> Vec<Node> {
    let edited = |edit: &dyn Fn(&mut Node)| {
        let mut node = node.clone();
        edit(&mut node);
        node
    };
    let mut nodes = vec![Node::default()];
    if node.kind == LIST {
        for (at, child) in node.children.iter().enumerate() {
            let inner_lists = nearest(child, LIST).into_iter().map(|list| &list.children[..]);
            for items in [&[][..]].into_iter().chain(inner_lists) {
                nodes.push(edited(&|node| drop(node.children.splice(at..=at, items.iter().cloned()))));
            }
        }
    } else {
        nodes.extend(nearest(node, node.kind).into_iter().cloned());
    }
    for (at, &decision) in node.decisions.iter().enumerate().filter(|(_, decision)| **decision > 0) {
        nodes.extend([0, decision / 2].map(|smaller| edited(&|node| node.decisions[at] = smaller)));
    }
    nodes
}

/// The descendants of a kind that have no other between them and the node.
fn nearest<'a>(node: &'a Node, kind: &str) -> Vec<&'a Node> {
    node.children
        .iter()
        .flat_map(|child| if child.kind == kind { vec![child] } else { nearest(child, kind) })
        .collect()
}
