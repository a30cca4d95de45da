//! The kinds of token, and the spelling of those that have one.

use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

macro_rules! token_kinds {
    ($($kind:ident $spelling:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            /// An identifier or a soft keyword.
            Name,
            Integer,
            Float,
            Imaginary,
            /// A whole string or bytes literal that has no fields.
            String,
            /// The prefix and opening quote of an f-string or a t-string.
            FormatStart,
            /// Its literal text, with escapes and doubled braces as written.
            FormatText,
            FormatEnd,
            Newline,
            Indent,
            Dedent,
            EndOfFile,
            /// Stands where the lexer has reported an error. A logical line has at most one.
            Error,
            $($kind,)*
        }

        impl TokenKind {
            /// The keyword or operator that is spelled so.
            pub fn spelled(text: &str) -> Option<Self> {
                match text {
                    $($spelling => Some(Self::$kind),)*
                    _ => None,
                }
            }

            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Self::$kind => Some($spelling),)*
                    _ => None,
                }
            }
        }
    };
}

token_kinds! {
    False "False" None_ "None" True "True" And "and" As "as" Assert "assert" Async "async" Await "await"
    Break "break" Class "class" Continue "continue" Def "def" Del "del" Elif "elif" Else "else" Except "except"
    Finally "finally" For "for" From "from" Global "global" If "if" Import "import" In "in" Is "is"
    Lambda "lambda" Nonlocal "nonlocal" Not "not" Or "or" Pass "pass" Raise "raise" Return "return" Try "try"
    While "while" With "with" Yield "yield"

    LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
    Comma "," Colon ":" Semicolon ";" Dot "." Ellipsis "..." Arrow "->" Assign "=" Walrus ":=" Bang "!" Tilde "~"
    Less "<" LessEqual "<=" Equal "==" NotEqual "!=" Diamond "<>" Greater ">" GreaterEqual ">="

    Plus "+" Minus "-" Star "*" At "@" Slash "/" DoubleSlash "//" Percent "%" DoubleStar "**"
    ShiftLeft "<<" ShiftRight ">>" Ampersand "&" Pipe "|" Caret "^"

    PlusAssign "+=" MinusAssign "-=" StarAssign "*=" AtAssign "@=" SlashAssign "/=" DoubleSlashAssign "//="
    PercentAssign "%=" DoubleStarAssign "**=" ShiftLeftAssign "<<=" ShiftRightAssign ">>="
    AmpersandAssign "&=" PipeAssign "|=" CaretAssign "^="

    Question "?" Backquote "`"
}

impl TokenKind {
    /// Whether it marks the structure of lines and blocks, and so is part of no node's span.
    pub fn is_layout(self) -> bool {
        matches!(self, Self::Newline | Self::Indent | Self::Dedent | Self::EndOfFile)
    }

    /// Whether it is a keyword that can never stand inside brackets.
    pub fn is_statement_keyword(self) -> bool {
        use TokenKind::*;
        matches!(self, Assert | Break | Class | Continue | Def | Del | Elif | Except | Finally | Global | Import)
            || matches!(self, Nonlocal | Pass | Raise | Return | Try | While | With)
    }
}
