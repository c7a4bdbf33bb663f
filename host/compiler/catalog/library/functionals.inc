R"bugs(
# Methods with a fixed number of steps. Each use gets a copy, in which `(F)` is its own function.

function `(scalar)`(x) {
  only[1] <- x  # refuses an array
  return(only)
}

# The tanh-sinh rule, which also takes a pole at an end. The rule with half the points checks it.
function `(integral)`(others[], from, to, accuracy) {
  for (k in -64:64) {
    u <- 3.141592653589793 * sinh(k / 16)
    if (k < 0) x <- from + (to - from) * ilogit(u) else x <- to - (to - from) * ilogit(-u)
    weight <- 3.141592653589793 * cosh(k / 16) * ilogit(u) * ilogit(-u) / 16
    terms[k + 65] <- ifelse(x == from || x == to, 0, weight * `(F)`(x, others))
  }
  fine <- (to - from) * sum(terms)
  coarse <- 2 * (to - from) * sum(terms[2 * (0:64) + 1])
  return(fine + `(nan unless)`(abs(fine - coarse) <= max(accuracy, 1e-12 * abs(fine))))
}

# Bisection, and then one secant step, through which the derivative is right.
function `(solution)`(others[], from, to, accuracy) {
  first <- `(F)`(from, others)
  is_bracketed <- first * `(F)`(to, others) <= 0
  for (k in 1:40) {
    middle <- (from + to) / 2
    is_beyond <- first * `(F)`(middle, others) > 0
    from <- ifelse(is_beyond, middle, from)
    to <- ifelse(is_beyond, to, middle)
  }
  near <- `(F)`(from, others)
  far <- `(F)`(to, others)
  x <- from + (to - from) * ifelse(near == far, 0, near / (near - far))
  return(x + `(nan unless)`(is_bracketed && abs(to - from) <= max(accuracy, 1e-12 * abs(x))))
}
)bugs"
