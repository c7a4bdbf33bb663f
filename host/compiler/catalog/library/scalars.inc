R"bugs(
# Scalar distributions of OpenBUGS and of JAGS's mix module. 0.9189385332046728 is log(2 pi) / 2.

distribution dloglik(x, lambda) on reals { return(lambda) }

distribution `d(fractional)pois`(x, mean) on reals(0, ) where mean >= 0 {
  return(x * log(mean) - mean - logfact(x))
}
function `r(fractional)pois`(size, mean) {
  x ~ dpois(mean)
  return(x)
}
distribution `d(fractional)bin`(x, p, n) on reals(0, n) where p >= 0 && p <= 1 {
  return(x * log(p) + (n - x) * log(1 - p) + logfact(n) - logfact(x) - logfact(n - x))
}
function `r(fractional)bin`(size, p, n) {
  x ~ dbin(p, round(n))
  return(x)
}

distribution dgeom(x, p) on integers(1, ) where p > 0 && p <= 1 { return(log(p) + (x - 1) * log(1 - p)) }
function pgeom(x, p) { return(1 - exp(x * log(1 - p))) }
function qgeom(level, p) { return(1 + qnegbin(level, p, 1)) }

distribution dgen.f(x, n, m, mu, tau) on reals(mu, ) where n > 0 && m > 0 && tau > 0 {
  return(logdensity.f(sqrt(tau) * (x - mu), n, m) + 0.5 * log(tau))
}
function pgen.f(x, n, m, mu, tau) { return(pf(sqrt(tau) * (x - mu), n, m)) }
function qgen.f(p, n, m, mu, tau) { return(mu + qf(p, n, m) / sqrt(tau)) }

# log(1 + eta z) / eta and its inverse, with their limits at eta = 0.
function `(shrunk)`(z, eta) { return(ifelse(abs(eta * z) < 1e-8, z * (1 - 0.5 * eta * z), log1p(eta * z) / eta)) }
function `(stretched)`(t, eta) { return(ifelse(abs(eta * t) < 1e-8, t * (1 + 0.5 * eta * t), expm1(eta * t) / eta)) }

distribution dgev(x, mu, sigma, eta) on reals where sigma > 0 {
  z <- (x - mu) / sigma
  t <- `(shrunk)`(z, eta)
  return(ifelse(eta * z > -1, -(1 + eta) * t - exp(-t), -Inf) - log(sigma))
}
function pgev(x, mu, sigma, eta) {
  z <- (x - mu) / sigma
  return(exp(-ifelse(eta * z > -1, exp(-`(shrunk)`(z, eta)), ifelse(eta > 0, Inf, 0))))
}
function qgev(p, mu, sigma, eta) { return(mu + sigma * `(stretched)`(-log(-log(p)), eta)) }

distribution dgpar(x, mu, sigma, eta) on reals(mu, ) where sigma > 0 {
  z <- (x - mu) / sigma
  return(ifelse(eta * z > -1, -(1 + eta) * `(shrunk)`(z, eta), -Inf) - log(sigma))
}
function pgpar(x, mu, sigma, eta) {
  z <- (x - mu) / sigma
  return(1 - exp(-ifelse(eta * z > -1, `(shrunk)`(z, eta), Inf)))
}
function qgpar(p, mu, sigma, eta) { return(mu + sigma * `(stretched)`(-log1p(-p), eta)) }

distribution dweib3(x, nu, lambda, x0) on reals(x0, ) where nu > 0 && lambda > 0 {
  return(logdensity.weib(x - x0, nu, lambda))
}
function pweib3(x, nu, lambda, x0) { return(1 - exp(-lambda * pow(x - x0, nu))) }
function qweib3(p, nu, lambda, x0) { return(x0 + pow(-log1p(-p) / lambda, 1 / nu)) }

distribution dtrap(x, a, b, c, d) on reals(a, d) where a <= b && b <= c && c <= d && a < d {
  return(log(ifelse(x < b, (x - a) / (b - a), ifelse(x > c, (d - x) / (d - c), 1))) + log(2 / (c + d - a - b)))
}
function ptrap(x, a, b, c, d) {
  width <- c + d - a - b
  return(ifelse(x < b, pow(x - a, 2) / (b - a), ifelse(x > c, width - pow(d - x, 2) / (d - c), 2 * x - a - b)) / width)
}
function qtrap(p, a, b, c, d) {
  width <- c + d - a - b
  return(ifelse(p * width < b - a, a + sqrt(p * width * (b - a)),
                ifelse((1 - p) * width < d - c, d - sqrt((1 - p) * width * (d - c)), (p * width + a + b) / 2)))
}

distribution dnormmix(x, mu[], tau[], weights[]) on reals where min(tau) > 0 && min(weights) >= 0 && sum(weights) > 0 {
  return(`(log sum)`(log(weights) + 0.5 * log(tau) - 0.5 * tau * pow(x - mu, 2)) - log(sum(weights)) - 0.9189385332046728)
}
function pnormmix(x, mu[], tau[], weights[]) { return(inprod(weights, phi((x - mu) * sqrt(tau))) / sum(weights)) }
function rnormmix(size, mu[], tau[], weights[]) {
  z ~ dcat(weights)
  x ~ dnorm(mu[z], tau[z])
  return(x)
}
)bugs"
