set seed 3
load glm
set factory "bugs::Conjugate" off, type(sampler)
model in "model.bug"
data in "data.R"
data in "more.R"
compile, nchains(2)
parameters in "inits.txt", chain(1)
inits in "inits.txt", chain(2)
initialize
adapt 100
update 100
monitor rate, thin(2)
monitor set shift
update 1000
monitor clear shift
coda *, stem(script)
model clear
data clear
unload glm
exit
