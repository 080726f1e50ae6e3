//! Defines the operators, functions and methods of the expression language. The parser resolves each name once.

/// Defines an enum whose variants correspond to names in source text.
macro_rules! define_named_enum {
    ($(#[$attribute:meta])* $type_name:ident { $($variant:ident = $name:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type_name {
            $($variant,)*
        }

        impl $type_name {
            /// Returns the variant for the case-sensitive `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $type_name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(match self {
                    $(Self::$variant => $name,)*
                })
            }
        }
    };
}

define_named_enum! {
    /// A prefix operator.
    UnaryOperator {
        Not = "!",
        Negate = "-",
    }
}

define_named_enum! {
    /// An infix operator.
    BinaryOperator {
        Or = "||",
        And = "&&",
        Equal = "==",
        NotEqual = "!=",
        Less = "<",
        LessOrEqual = "<=",
        Greater = ">",
        GreaterOrEqual = ">=",
        Add = "+",
        Subtract = "-",
        Multiply = "*",
        Divide = "/",
        Remainder = "%",
    }
}

impl BinaryOperator {
    /// Returns the operator's precedence. An operator with a higher value binds more tightly.
    pub fn precedence(self) -> usize {
        match self {
            Self::Or => 0,
            Self::And => 1,
            Self::Equal | Self::NotEqual => 2,
            Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual => 3,
            Self::Add | Self::Subtract => 4,
            Self::Multiply | Self::Divide | Self::Remainder => 5,
        }
    }
}

define_named_enum! {
    /// A global function. `not` and `empty` are legacy functions from the first version of the Bases format.
    Function {
        Date = "date",
        Duration = "duration",
        EscapeHtml = "escapeHTML",
        File = "file",
        Html = "html",
        Icon = "icon",
        If = "if",
        Image = "image",
        Link = "link",
        List = "list",
        Max = "max",
        Min = "min",
        Now = "now",
        Number = "number",
        Today = "today",
        Not = "not",
        Empty = "empty",
    }
}

define_named_enum! {
    /// A method. The type of the receiver selects the implementation.
    Method {
        IsTruthy = "isTruthy",
        IsType = "isType",
        ToString = "toString",
        IsEmpty = "isEmpty",
        Date = "date",
        Format = "format",
        Time = "time",
        Relative = "relative",
        Contains = "contains",
        ContainsAll = "containsAll",
        ContainsAny = "containsAny",
        EndsWith = "endsWith",
        Lower = "lower",
        Upper = "upper",
        Replace = "replace",
        Repeat = "repeat",
        Reverse = "reverse",
        Slice = "slice",
        Split = "split",
        StartsWith = "startsWith",
        Title = "title",
        Trim = "trim",
        Abs = "abs",
        Ceil = "ceil",
        Floor = "floor",
        Round = "round",
        ToFixed = "toFixed",
        Filter = "filter",
        Flat = "flat",
        Join = "join",
        Map = "map",
        Reduce = "reduce",
        Sort = "sort",
        Unique = "unique",
        Sum = "sum",
        Mean = "mean",
        Median = "median",
        Min = "min",
        Max = "max",
        Stddev = "stddev",
        Earliest = "earliest",
        Latest = "latest",
        AsFile = "asFile",
        LinksTo = "linksTo",
        AsLink = "asLink",
        HasLink = "hasLink",
        HasProperty = "hasProperty",
        HasTag = "hasTag",
        InFolder = "inFolder",
        Keys = "keys",
        Values = "values",
        Matches = "matches",
    }
}
