// One thread for each item of a list. The list is folded into rows, because a GPU may allow only
// 65,535 workgroups along one axis.
layout(local_size_x = 64) in;

uint thread_index() {
    return gl_GlobalInvocationID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
}
