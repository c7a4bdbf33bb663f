\name{manychain_batch}
\alias{manychain_batch}
\title{Fit One Model to Many Data Sets}
\description{
  Fits the data sets side by side. Each has its own verdict, and its result depends on no other. Ctrl-C returns the
  first ones, as far as all have ended.
}
\usage{
manychain_batch(model, sets, split = NULL, rows = NULL, data = list(),
                inits = NULL, monitor = NULL, ..., table = NULL,
                progress = interactive())
}
\arguments{
  \item{model, inits, monitor, progress}{As for \code{\link{manychain}}.}
  \item{sets}{A list whose members are named lists, data frames or names of files. Or a vector of names of files. Or,
    with \code{split}, one data frame.}
  \item{split}{The name of a column. The rows that have one value in it make a data set.}
  \item{rows}{A name, such as \code{"N"}, under which the model gets the number of rows of each data frame or table.}
  \item{data}{The data that all share, as for \code{\link{manychain}}.}
  \item{...}{Arguments of \code{\link{manychain}}, such as \code{ess} and \code{seed}. In \code{output} and
    \code{report}, \code{"\{\}"} stands for the name of each data set. With \code{checkpoint} and \code{resume}, fits
    that have ended are not made again. \code{coda}, \code{pointwise} and \code{checkpoint_every} are refused.}
  \item{table}{A file name, to write the result as CSV too.}
}
\value{
  A data frame with a row for each data set and monitored value, and one for each data set that was refused. Its
  columns are \code{data}, \code{variable}, \code{label}, the figures, \code{verdict} and \code{message}. The verdict is
  \code{"converged"}, \code{"not converged"} or \code{"refused"}. The attribute \code{json} has each fit's JSON, and
  \code{seed} has the seed of the whole.
}
\section{Conditions}{
  There is one warning of the class \code{manychain_refused} if any data set was refused, and one of the class
  \code{manychain_not_converged} if any has not converged. A fault in the model or the shared data is an error.
}
\seealso{\code{\link{manychain}}}
\examples{
model <- "model { for (i in 1:N) { count[i] ~ dpois(rate) }  rate ~ dgamma(1, 0.1) }"
manychain_batch(model, InsectSprays, split = "spray", rows = "N", threads = 2)
}
