export class Refusal extends Error {
  constructor(status, message, { errors, headers } = {}) {
    super(message);
    this.reply = { status, headers, json: { message, errors, status: String(status) } };
  }
}

export function refuse(...reasons) {
  throw new Refusal(...reasons);
}

export const found = (value) => value || refuse(404, "Not Found");

export const invalid = (message, field) =>
  refuse(422, "Validation Failed", { errors: [{ code: message ? "custom" : "invalid", field, message }] });
