export const HOST_NAME = "sandbox";
export const USER_NAME = "user";
export const HOME = "/home/user";
