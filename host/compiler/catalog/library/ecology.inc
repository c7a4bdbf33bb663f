R"bugs(
# The distributions of nimbleEcology, with their hidden states summed out. Missing observations are left out.

function `(seen)`(x[]) {
  positions <- 1:0
  for (j in 1:length(x)) { if (!is.na(x[j])) positions[length(positions) + 1] <- j }
  return(positions)
}
function `(are probabilities)`(p) { return(min(p) >= 0 && max(p) <= 1) }

# Of one season's visits to a site that is occupied.
function `(log chance of visits)`(x[], p[]) {
  j <- `(seen)`(x)
  if (length(j) == 0) return(0)
  if (length(p) == 1) return(sum(x[j]) * log(p) + (length(j) - sum(x[j])) * log(1 - p))
  p <- `(recycled)`(p, length(x))[j]
  return(sum(x[j] * log(p) + (1 - x[j]) * log(1 - p)))
}
function `(is never seen)`(x[]) { return(sum(c(0, x[`(seen)`(x)])) == 0) }

distribution dOcc(x[], probOcc, probDetect[], len = 0) on integers(0, 1)
    where probOcc >= 0 && probOcc <= 1 && `(are probabilities)`(probDetect) {
  if (`(is never seen)`(x)) return(log(probOcc * exp(`(log chance of visits)`(x, probDetect)) + (1 - probOcc)))
  return(log(probOcc) + `(log chance of visits)`(x, probDetect))
}
function rOcc(size, probOcc, probDetect[], len) {
  p <- `(recycled)`(probDetect, size)
  occupied ~ dbern(probOcc)
  for (j in 1:size) { x[j] ~ dbern(occupied * p[j]) }
  return(x)
}

distribution dDynOcc(x[,], init, probPersist[], probColonize[], p[,], start[], end[]) on integers(0, 1)
    where `(are probabilities)`(c(init, probPersist, probColonize, p)) {
  seasons <- dim(x)[1]
  persists <- `(by step)`(probPersist, seasons)
  colonises <- `(by step)`(probColonize, seasons)
  is_by_visit <- length(p) == length(x)
  if (!is_by_visit) p <- `(recycled)`(p, seasons)
  occupied <- init
  total <- 0
  for (t in 1:seasons) {
    if (end[t] >= start[t]) {
      visits <- x[t, start[t]:end[t]]
      if (is_by_visit) own <- p[t, start[t]:end[t]] else own <- p[t]
      if (`(is never seen)`(visits)) {
        missed <- occupied * exp(`(log chance of visits)`(visits, own))
        total <- total + log(missed + (1 - occupied))
        occupied <- missed / (missed + (1 - occupied))
      } else {
        total <- total + log(occupied) + `(log chance of visits)`(visits, own)
        occupied <- 1
      }
    }
    if (t < seasons) occupied <- occupied * persists[t] + (1 - occupied) * colonises[t]
  }
  return(total)
}
function rDynOcc(size, init, probPersist[], probColonize[], p[,], start[], end[]) {
  persists <- `(by step)`(probPersist, size[1])
  colonises <- `(by step)`(probColonize, size[1])
  is_by_visit <- length(p) == prod(size)
  if (!is_by_visit) p <- `(recycled)`(p, size[1])
  occupied ~ dbern(init)
  for (t in 1:size[1]) {
    for (j in 1:size[2]) {
      if (j < start[t] || j > end[t]) x[t, j] <- 0
      else if (is_by_visit) x[t, j] ~ dbern(occupied * p[t, j])
      else x[t, j] ~ dbern(occupied * p[t])
    }
    if (t < size[1]) occupied ~ dbern(occupied * persists[t] + (1 - occupied) * colonises[t])
  }
  return(x)
}

distribution dCJS(x[], probSurvive[], probCapture[], len = 0) on integers(0, 1)
    where `(are probabilities)`(c(probSurvive, probCapture)) {
  if (is.na(x[1]) || x[1] != 1) return(-Inf)
  survival <- `(by step)`(probSurvive, length(x))
  capture <- `(recycled)`(probCapture, length(x))
  last <- 1
  for (t in 2:length(x)) { if (!is.na(x[t]) && x[t] == 1) last <- t }
  never_again <- 1
  for (back in 1:(length(x) - last)) {
    t <- length(x) - back + 1
    if (is.na(x[t])) never_again <- (1 - survival[t - 1]) + survival[t - 1] * never_again
    else never_again <- (1 - survival[t - 1]) + survival[t - 1] * (1 - capture[t]) * never_again
  }
  if (last == 1) return(log(never_again))
  return(sum(log(survival[1:(last - 1)])) + `(log chance of visits)`(x[2:last], capture[2:last]) + log(never_again))
}
function rCJS(size, probSurvive[], probCapture[], len) {
  survival <- `(by step)`(probSurvive, size)
  capture <- `(recycled)`(probCapture, size)
  alive <- 1
  x[1] <- 1
  for (t in 2:size) {
    alive ~ dbern(alive * survival[t - 1])
    x[t] ~ dbern(alive * capture[t])
  }
  return(x)
}

function `(rows sum to 1)`(p[,,]) {
  for (t in 1:dim(p)[3]) { for (i in 1:dim(p)[1]) { misses[i, t] <- abs(sum(p[i, , t]) - 1) } }
  return(max(misses) <= 1e-6)
}

distribution dHMM(x[], init[], probObs[,,], probTrans[,,], len = 0, checkRowSums = 1) on integers(1, dim(probObs)[2])
    where min(init) >= 0 && (dim(probTrans)[3] == 1 || abs(sum(init) - 1) <= 1e-6) &&
          (!checkRowSums || `(rows sum to 1)`(probObs) && `(rows sum to 1)`(probTrans)) {
  state <- init
  total <- 0
  for (t in 1:length(x)) {
    if (!is.na(x[t])) state <- state * probObs[, x[t], ifelse(dim(probObs)[3] == 1, 1, t)]
    if (t == length(x)) return(total + log(sum(state)))
    # Often enough that nothing but a negligible chance underflows.
    if (t %% 8 == 0) {
      chance <- sum(state)
      total <- total + log(chance)
      state <- state / chance
    }
    state <- state %*% probTrans[, , ifelse(dim(probTrans)[3] == 1, 1, t)]
  }
}
function rHMM(size, init[], probObs[,,], probTrans[,,], len, checkRowSums) {
  state ~ dcat(init)
  for (t in 1:size) {
    x[t] ~ dcat(probObs[state, , ifelse(dim(probObs)[3] == 1, 1, t)])
    if (t < size) state ~ dcat(probTrans[state, , ifelse(dim(probTrans)[3] == 1, 1, t)])
  }
  return(x)
}

# Of a Poisson, or of a negative binomial with the overdispersion theta.
function `(log abundance)`(n, lambda, theta, is_poisson) {
  if (is_poisson) return(logdensity.pois(n, lambda))
  return(logdensity.negbin(n, 1 / (1 + theta * lambda), 1 / theta))
}
function `(draw abundance)`(lambda, theta, is_poisson) {
  if (is_poisson) n ~ dpois(lambda) else n ~ dnegbin(1 / (1 + theta * lambda), 1 / theta)
  return(n)
}

# The sum over all N has a closed form, through the derivatives of N's generating function at the chance q of never
# being seen.
function `(log mixture)`(x[], lambda, theta, is_poisson, prob[], Nmin, Nmax) {
  j <- `(seen)`(x)
  y <- x[j]
  p <- `(recycled)`(prob, length(x))[j]
  log_q <- sum(log(1 - p))
  if (Nmax >= 0) {
    k <- max(Nmin, y):Nmax
    coefficients <- 0
    for (i in 1:length(y)) { coefficients <- coefficients + lchoose(k, y[i]) }
    counted <- 1
  } else {
    k <- max(y):sum(y)
    coefficients <- `(binomial coefficients)`(y)
    counted <- -expm1(log_q)
  }
  if (is_poisson) {
    terms <- k * log(lambda)
    rest <- -lambda * counted
  } else {
    terms <- k * (log(theta * lambda) - log1p(theta * lambda * counted)) + `(log rising)`(1 / theta, k)
    rest <- -log1p(theta * lambda * counted) / theta
  }
  return(`(log sum)`((coefficients - logfact(k)) + terms + (k - max(y)) * log_q) + rest +
         sum(y * log(p) + (max(y) - y) * log(1 - p)))
}
function `(draw mixture)`(size, n, prob[]) {
  p <- `(recycled)`(prob, size)
  for (j in 1:size) { x[j] ~ dbin(p[j], n) }
  return(x)
}

distribution dNmixture(x[], lambda, prob[], Nmin = -1, Nmax = -1, len = 0)
    on integers(0, ifelse(Nmax < 0, Inf, Nmax))
    where lambda >= 0 && (Nmin <= 0 || Nmax >= Nmin) && `(are probabilities)`(prob) {
  return(`(log mixture)`(x, lambda, 0, 1, prob, Nmin, Nmax))
}
function rNmixture(size, lambda, prob[], Nmin, Nmax, len) {
  return(`(draw mixture)`(size, `(draw abundance)`(lambda, 0, 1), prob))
}
distribution dNmixture_BNB(x[], lambda, theta, prob[], Nmin = -1, Nmax = -1, len = 0)
    on integers(0, ifelse(Nmax < 0, Inf, Nmax))
    where lambda >= 0 && (Nmin <= 0 || Nmax >= Nmin) && theta > 0 && `(are probabilities)`(prob) {
  return(`(log mixture)`(x, lambda, theta, 0, prob, Nmin, Nmax))
}
function rNmixture_BNB(size, lambda, theta, prob[], Nmin, Nmax, len) {
  return(`(draw mixture)`(size, `(draw abundance)`(lambda, theta, 0), prob))
}

distribution dBetaBinom(x[], N, shape1[], shape2[], len = 0) on integers(0, N) where min(shape1, shape2) > 0 {
  j <- `(seen)`(x)
  return(sum(logdensity.betabin(x[j], `(recycled)`(shape1, length(x))[j], `(recycled)`(shape2, length(x))[j], N)))
}
function rBetaBinom(size, N, shape1[], shape2[], len) {
  a <- `(recycled)`(shape1, size)
  b <- `(recycled)`(shape2, size)
  for (j in 1:size) { x[j] ~ dbetabin(a[j], b[j], N) }
  return(x)
}

function `(log beta mixture)`(x[], lambda, theta, is_poisson, prob[], s, Nmin, Nmax) {
  j <- `(seen)`(x)
  p <- `(recycled)`(prob, length(x))[j]
  first <- max(Nmin, x[j])
  for (n in first:Nmax) {
    terms[n - first + 1] <-
        `(log abundance)`(n, lambda, theta, is_poisson) + sum(logdensity.betabin(x[j], p * s, (1 - p) * s, n))
  }
  return(`(log sum)`(terms))
}

distribution dNmixture_BBP(x[], lambda, prob[], s, Nmin, Nmax, len = 0) on integers(0, Nmax)
    where lambda >= 0 && s > 0 && Nmax >= max(Nmin, 0) && `(are probabilities)`(prob) {
  return(`(log beta mixture)`(x, lambda, 0, 1, prob, s, Nmin, Nmax))
}
function rNmixture_BBP(size, lambda, prob[], s, Nmin, Nmax, len) {
  return(rBetaBinom(size, `(draw abundance)`(lambda, 0, 1), prob * s, (1 - prob) * s, 0))
}
distribution dNmixture_BBNB(x[], lambda, theta, prob[], s, Nmin, Nmax, len = 0) on integers(0, Nmax)
    where lambda >= 0 && theta > 0 && s > 0 && Nmax >= max(Nmin, 0) && `(are probabilities)`(prob) {
  return(`(log beta mixture)`(x, lambda, theta, 0, prob, s, Nmin, Nmax))
}
function rNmixture_BBNB(size, lambda, theta, prob[], s, Nmin, Nmax, len) {
  return(rBetaBinom(size, `(draw abundance)`(lambda, theta, 0), prob * s, (1 - prob) * s, 0))
}
)bugs"
