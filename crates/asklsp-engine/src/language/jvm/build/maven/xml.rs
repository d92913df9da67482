//! An XML document as a tree of elements and their text, which is all that Maven's files use.

use quick_xml::{Reader, escape::resolve_predefined_entity, events::Event};

/// Far more than any real file has. Dropping a deeper tree could overflow the stack.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone, Default)]
pub(crate) struct Element {
    pub name: String,
    text: String,
    pub children: Vec<Element>,
}

impl Element {
    /// Gives the outermost element.
    pub fn parse(text: &str) -> Result<Element, String> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;

        let mut around = Vec::new();
        let mut current = Element::default();
        loop {
            match reader.read_event().map_err(|error| error.to_string())? {
                Event::Start(_) if around.len() == MAX_DEPTH => {
                    return Err("its elements are nested too deeply".into());
                }
                Event::Start(tag) => {
                    let name = tag.local_name().as_ref().into();
                    around.push(std::mem::replace(
                        &mut current,
                        Element { name, ..Element::default() },
                    ));
                }
                Event::End(_) => {
                    let ended = std::mem::replace(&mut current, around.pop().unwrap_or_default());
                    current.children.push(ended);
                }
                Event::Text(text) => current.text += &text,
                Event::CData(text) => current.text += &text,
                // Old files have HTML's entities in people's names, which are of no use here.
                Event::GeneralRef(name) => current.text.extend(resolve_predefined_entity(&name)),
                Event::Eof if around.is_empty() => {
                    return current.children.pop().ok_or("it is empty".into());
                }
                Event::Eof => return Err(format!("<{}> is not closed", current.name)),
                _ => {}
            }
        }
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// The elements at the end of a path such as `dependencies/dependency`.
    pub fn all_at(&self, path: &str) -> Vec<&Element> {
        let mut found = vec![self];
        for name in path.split('/') {
            let children = found.iter().flat_map(|element| &element.children);
            found = children.filter(|child| child.name == name).collect();
        }
        found
    }

    /// `None` if there is no such element, or it is empty.
    pub fn text_at(&self, path: &str) -> Option<&str> {
        Some(self.all_at(path).first()?.text()).filter(|text| !text.is_empty())
    }
}
