# Where did a job's packets wait, and where were they damaged?
#
#   ibscope collect --script job-waits.tcl -o results -- mpirun ./job
#   ibscope detail -m results/job.waits.ibdetail
#
# The job's hosts are taken to have the LIDs 0x100 to 0x17f, and get a row each. The rest of the
# fabric is summed in blocks of 64 LIDs.

detail create job.waits byLID {
    {bucketSize 8}
    {highResSize 1}
    {highResRange 0x100 0x80}
    {lowResSize 64}
    {field PortXmitWait}
    {field SymbolErrorCounter PortRcvErrors}
}

annotation set ibscope enter  {detail set job.waits all yes}
annotation set ibscope sigusr {detail dump job.waits}
annotation set ibscope exit   {detail dump job.waits}
