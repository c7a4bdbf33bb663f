f <-
function (a, ...) 
if (a[[1]] %in% b) r"(})" else 2i
e <-
<environment>
y <-
structure(c(Zürich = 0x1p-1074, -0), class = "integer64", call = quote(g(~a)))
x <-
structure(list(a = 1:2, m = structure(1:4, dim = c(2L, 2L))), class = c("tbl_df", "data.frame"))
