R"bugs(
# Small functions that the dialects' rules and the rest of the library call.

function `(otherwise)`(condition) { return(!condition) }
function `(is fraction)`(x) { return(!is.na(x) && abs(x - round(x)) > max(1e-9, 1e-14 * abs(x))) }
function `(element or scalar)`(v[], position) { return(v[ifelse(length(v) == 1, 1, position)]) }
function `(each)`(v[], times) { return(rep(v, rep(times, length(v)))) }
function `(recycled)`(v[], size) {
  elements[1:size] <- v
  return(elements)
}
# A rate for each step between occasions, of which a last one may be left over.
function `(by step)`(v[], occasions) {
  if (length(v) == 1) return(rep(v, occasions))
  return(v)
}

function `(log sum)`(logarithms[]) {
  if (length(logarithms) == 1) return(logarithms)
  largest <- max(logarithms)
  return(largest + log(sum(exp(logarithms - largest))))
}

# The chances of the classes between rising cumulative probabilities.
function `(steps)`(below[]) {
  n <- length(below)
  return(c(below[1], below[2:n] - below[1:(n - 1)], 1 - below[n]))
}

function logdensity.ordered.logit(x, mu, cuts[]) { return(logdensity.cat(x, `(steps)`(ilogit(cuts - mu)))) }
function logdensity.ordered.probit(x, mu, cuts[]) { return(logdensity.cat(x, `(steps)`(phi(cuts - mu)))) }

# What R's flags make of a density or a probability, and the argument of a quantile.
function `(density)`(logarithm, as_logarithm) {
  if (as_logarithm) return(logarithm)
  return(exp(logarithm))
}
function `(level)`(p, is_lower, is_logarithm) {
  if (is_logarithm) p <- exp(p)
  if (is_lower) return(p)
  return(1 - p)
}

function `(beta size)`(mean, sd) { return(mean * (1 - mean) / pow(`(positive)`(sd), 2) - 1) }
function `(from factor)`(upper[,], inverts) {
  if (inverts) return(inverse(`(from cholesky)`(upper)))
  return(`(from cholesky)`(upper))
}

# The graph refuses it wherever it would cut anything.
function cut(x) { return(x) }

function stick_breaking(z[], log = 0) {
  rest <- 1
  for (k in 1:length(z)) {
    weights[k] <- rest * z[k]
    rest <- rest * (1 - z[k])
  }
  if (log) return(log(c(weights, rest)))
  return(c(weights, rest))
}
)bugs"
