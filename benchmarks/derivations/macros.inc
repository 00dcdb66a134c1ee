\def\RR{\mathbb{R}}
\DeclareMathOperator*{\Ex}{\mathbf{E}}
\DeclareMathOperator{\Cov}{Cov}
\DeclareMathOperator{\Var}{Var}
\newcommand{\pnorm}[2]{\| #1 \|_{#2}}
\newcommand{\sqb}[1]{\left[ #1 \right]}
\newcommand{\half}{\frac{1}{2}}
