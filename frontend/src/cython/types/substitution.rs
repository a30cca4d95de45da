//! Putting types in the place of type parameters.

use std::rc::Rc;

use super::{FusedId, Parameter, Signature, Type, View};

/// What each fused type stands for.
pub type Specialization = Vec<(FusedId, Type)>;

impl Type {
    pub fn substitute(&self, chosen: &[(FusedId, Self)]) -> Self {
        let inner = |item: &Self| Rc::new(item.substitute(chosen));
        let view = |view: &View| {
            let item = view.item.substitute(chosen);
            Rc::new(View { is_const: view.is_const || item.is_const(), item: item.plain().clone(), ..*view })
        };
        match self {
            // A typedef is known by its very allocation.
            _ if chosen.is_empty() || !self.is_fused() => self.clone(),
            Self::Fused(id) => chosen.iter().find(|(other, _)| other == id).map_or(self, |(_, ty)| ty).clone(),
            Self::Pointer(item) => Self::Pointer(inner(item)),
            Self::Const(item) => item.substitute(chosen).constant(),
            Self::Array(item, count) => Self::Array(inner(item), *count),
            Self::Tuple(items) => Self::Tuple(items.iter().map(|item| item.substitute(chosen)).collect()),
            Self::View(own) => Self::View(view(own)),
            Self::Buffer(base, own) => Self::Buffer(base.clone(), view(own)),
            Self::Function(signature) => {
                let parameter = |it: &Parameter| Parameter { ty: it.ty.substitute(chosen), ..*it };
                let parameters = signature.parameters.iter().map(parameter).collect();
                Self::Function(Rc::new(Signature {
                    parameters,
                    result: signature.result.substitute(chosen),
                    ..**signature
                }))
            }
            _ => self.clone(),
        }
    }

    pub fn is_fused(&self) -> bool {
        !fused_in([self]).is_empty()
    }
}

/// In the order in which they first stand.
pub fn fused_in<'t>(types: impl IntoIterator<Item = &'t Type>) -> Vec<FusedId> {
    let mut found = Vec::new();
    for ty in types {
        ty.walk(&mut |part| {
            if let Type::Fused(id) = part
                && !found.contains(id)
            {
                found.push(*id);
            }
        });
    }
    found
}
