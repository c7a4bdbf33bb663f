R"bugs(
# The lifetime distributions of OpenBUGS. 0.9189385332046728 is log(2 pi) / 2.

distribution dbs(x, alpha, beta) on reals(0, ) where alpha > 0 && beta > 0 {
  return(log(x + beta) - log(2 * alpha) - 0.5 * log(beta) - 1.5 * log(x) - 0.9189385332046728 -
         pow(x - beta, 2) / (2 * alpha * alpha * beta * x))
}
function pbs(x, alpha, beta) { return(phi((x - beta) / (alpha * sqrt(x * beta)))) }
function qbs(p, alpha, beta) { return(beta * exp(2 * asinh(alpha * probit(p) / 2))) }

distribution dburrX(x, alpha, lambda) on reals(0, ) where alpha > 0 && lambda > 0 {
  hazard <- pow(lambda * x, 2)
  return(log(2 * alpha) + 2 * log(lambda) + log(x) - hazard + (alpha - 1) * log(-expm1(-hazard)))
}
function pburrX(x, alpha, lambda) { return(`(powered)`(pow(lambda * x, 2), alpha)) }
function qburrX(p, alpha, lambda) { return(sqrt(`(unpowered)`(p, alpha)) / lambda) }

# (1 - exp(-hazard))^power, and its inverse.
function `(powered)`(hazard, power) {
  return(exp(power * ifelse(hazard < 1, log(-expm1(-hazard)), log1p(-exp(-hazard)))))
}
function `(unpowered)`(p, power) {
  root <- log(p) / power
  return(-ifelse(root < -1, log1p(-exp(root)), log(-expm1(root))))
}

distribution dburrXII(x, alpha, beta) on reals(0, ) where alpha > 0 && beta > 0 {
  return(log(alpha) + log(beta) + (beta - 1) * log(x) - (alpha + 1) * log1p(exp(beta * log(x))))
}
function pburrXII(x, alpha, beta) { return(1 - exp(-alpha * log1p(exp(beta * log(x))))) }
function qburrXII(p, alpha, beta) { return(pow(expm1(-log1p(-p) / alpha), 1 / beta)) }

distribution dexp.power(x, alpha, lambda) on reals(0, ) where alpha > 0 && lambda > 0 {
  power <- pow(lambda * x, alpha)
  return(log(alpha) + alpha * log(lambda) + (alpha - 1) * log(x) + power - expm1(power))
}
function pexp.power(x, alpha, lambda) { return(1 - exp(-expm1(pow(lambda * x, alpha)))) }
function qexp.power(p, alpha, lambda) { return(pow(log1p(-log1p(-p)), 1 / alpha) / lambda) }

distribution dexp.weib(x, alpha, theta) on reals(0, ) where alpha > 0 && theta > 0 {
  hazard <- pow(x, alpha)
  return(log(alpha) + log(theta) + (alpha - 1) * log(x) - hazard + (theta - 1) * log(-expm1(-hazard)))
}
function pexp.weib(x, alpha, theta) { return(`(powered)`(pow(x, alpha), theta)) }
function qexp.weib(p, alpha, theta) { return(pow(`(unpowered)`(p, theta), 1 / alpha)) }

distribution dext.exp(x, alpha, lambda) on reals(0, ) where alpha > 0 && lambda > 0 {
  return(log(alpha) + log(lambda) - lambda * x - 2 * log(alpha * exp(-lambda * x) - expm1(-lambda * x)))
}
function pext.exp(x, alpha, lambda) { return(ilogit(`(log expm1)`(lambda * x) - log(alpha))) }
function qext.exp(p, alpha, lambda) { return(log1p(alpha * p / (1 - p)) / lambda) }

function `(log expm1)`(x) { return(x + log(-expm1(-x))) }

distribution dext.weib(x, alpha, lambda) on reals(0, ) where alpha > 0 && lambda > 0 {
  hazard <- pow(x, alpha)
  return(log(alpha) + log(lambda) + (alpha - 1) * log(x) - hazard - 2 * log(lambda * exp(-hazard) - expm1(-hazard)))
}
function pext.weib(x, alpha, lambda) { return(ilogit(`(log expm1)`(pow(x, alpha)) - log(lambda))) }
function qext.weib(p, alpha, lambda) { return(pow(log1p(lambda * p / (1 - p)), 1 / alpha)) }

distribution dflex.weib(x, alpha, beta) on reals(0, ) where alpha > 0 && beta > 0 {
  exponent <- alpha * x - beta / x
  return(log(alpha + beta / (x * x)) + exponent - exp(exponent))
}
function pflex.weib(x, alpha, beta) { return(icloglog(alpha * x - beta / x)) }
function qflex.weib(p, alpha, beta) { return(sqrt(beta / alpha) * exp(asinh(cloglog(p) / (2 * sqrt(alpha * beta))))) }

distribution dgen.exp(x, alpha, lambda) on reals(0, ) where alpha > 0 && lambda > 0 {
  return(log(alpha) + log(lambda) - lambda * x + (alpha - 1) * log(-expm1(-lambda * x)))
}
function pgen.exp(x, alpha, lambda) { return(`(powered)`(lambda * x, alpha)) }
function qgen.exp(p, alpha, lambda) { return(`(unpowered)`(p, alpha) / lambda) }

distribution dgp.weib(x, alpha, theta) on reals(0, ) where alpha > 0 && theta > 0 {
  log_base <- log1p(exp(alpha * log(x)))
  return(log(alpha) + log(theta) + (alpha - 1) * log(x) + (theta - 1) * log_base - expm1(theta * log_base))
}
function pgp.weib(x, alpha, theta) { return(1 - exp(-expm1(theta * log1p(exp(alpha * log(x)))))) }
function qgp.weib(p, alpha, theta) { return(pow(expm1(log1p(-log1p(-p)) / theta), 1 / alpha)) }

distribution dgpz(x, alpha, theta) on reals(0, ) where alpha > 0 && theta > 0 {
  return(log(theta) + alpha * x - theta * expm1(alpha * x) / alpha)
}
function pgpz(x, alpha, theta) { return(1 - exp(-theta * expm1(alpha * x) / alpha)) }
function qgpz(p, alpha, theta) { return(log1p(-alpha * log1p(-p) / theta) / alpha) }

distribution dgumbel(x, alpha, tau) on reals where tau > 0 {
  return(log(tau) - tau * (x - alpha) - exp(-tau * (x - alpha)))
}
function pgumbel(x, alpha, tau) { return(exp(-exp(-tau * (x - alpha)))) }
function qgumbel(p, alpha, tau) { return(alpha - log(-log(p)) / tau) }

distribution dinv.gauss(x, mu, lambda) on reals(0, ) where mu > 0 && lambda > 0 {
  return(0.5 * log(lambda) - 1.5 * log(x) - 0.9189385332046728 - lambda * pow(x / mu - 1, 2) / (2 * x))
}
function pinv.gauss(x, mu, lambda) {
  root <- sqrt(lambda / x)
  return(phi(root * (x / mu - 1)) + exp(2 * lambda / mu + `(log below)norm`(-root * (x / mu + 1), 0, 1)))
}
# One of the two roots that give a chi-square its value (Michael, Schucany and Haas, 1976).
function rinv.gauss(size, mu, lambda) {
  z ~ dnorm(0, 1)
  ratio <- exp(2 * asinh(abs(z) * sqrt(mu / lambda) / 2))
  is_larger ~ dbern(1 / (1 + ratio))
  return(mu * ifelse(is_larger, ratio, 1 / ratio))
}

distribution dinv.weib(x, beta, lambda) on reals(0, ) where beta > 0 && lambda > 0 {
  return(log(beta) + beta * log(lambda) - (beta + 1) * log(x) - pow(lambda / x, beta))
}
function pinv.weib(x, beta, lambda) { return(exp(-pow(lambda / x, beta))) }
function qinv.weib(p, beta, lambda) { return(lambda * pow(-log(p), -1 / beta)) }

distribution dlin.fr(x, alpha, beta) on reals(0, ) where alpha >= 0 && beta >= 0 && alpha + beta > 0 {
  return(log(alpha + beta * x) - alpha * x - beta * x * x / 2)
}
function plin.fr(x, alpha, beta) { return(1 - exp(-alpha * x - beta * x * x / 2)) }
function qlin.fr(p, alpha, beta) {
  hazard <- -log1p(-p)
  return(2 * hazard / (alpha + sqrt(alpha * alpha + 2 * beta * hazard)))
}

distribution dlogistic.exp(x, alpha, lambda) on reals(0, ) where alpha > 0 && lambda > 0 {
  log_base <- `(log expm1)`(lambda * x)
  return(log(alpha) + log(lambda) + lambda * x + (alpha - 1) * log_base - 2 * log1p(exp(alpha * log_base)))
}
function plogistic.exp(x, alpha, lambda) { return(ilogit(alpha * `(log expm1)`(lambda * x))) }
function qlogistic.exp(p, alpha, lambda) { return(log1p(exp(logit(p) / alpha)) / lambda) }

distribution dlog.logis(x, beta, theta) on reals(0, ) where beta > 0 && theta > 0 {
  log_odds <- beta * (log(x) - log(theta))
  return(log(beta) - log(x) + log_odds - 2 * log1p(exp(log_odds)))
}
function plog.logis(x, beta, theta) { return(ilogit(beta * (log(x) - log(theta)))) }
function qlog.logis(p, beta, theta) { return(theta * exp(logit(p) / beta)) }

distribution dlog.weib(x, mu, sigma) on reals where sigma > 0 {
  return((x - mu) / sigma - exp((x - mu) / sigma) - log(sigma))
}
function plog.weib(x, mu, sigma) { return(icloglog((x - mu) / sigma)) }
function qlog.weib(p, mu, sigma) { return(mu + sigma * cloglog(p)) }

distribution dweib.modified(x, alpha, beta, lambda) on reals(0, ) where alpha > 0 && beta > 0 && lambda >= 0 {
  return(log(alpha) + log(beta + lambda * x) + (beta - 1) * log(x) + lambda * x -
         alpha * exp(beta * log(x) + lambda * x))
}
function pweib.modified(x, alpha, beta, lambda) { return(icloglog(log(alpha) + beta * log(x) + lambda * x)) }
# With w = lambda x / beta, the equation is w + log(w) = goal. Newton's method on log(w) starts above the root, from
# where it falls without overshooting.
function qweib.modified(p, alpha, beta, lambda) {
  log_weibull <- (cloglog(p) - log(alpha)) / beta
  goal <- log_weibull + log(lambda / beta)
  log_w <- ifelse(goal > 1, log(goal), goal)
  for (step in 1:7) { log_w <- log_w - (exp(log_w) + log_w - goal) / (exp(log_w) + 1) }
  return(exp(log_weibull - ifelse(lambda == 0, 0, exp(log_w))))
}
)bugs"
