import axios from "axios";

const kitchen = axios.create({ baseURL: process.env.KITCHEN_URL });

export async function loadMenu() {
  return (await kitchen.get("/menu")).data;
}

export async function placeOrder(item, quantity) {
  return (await kitchen.post("/orders", { item, quantity })).data;
}
