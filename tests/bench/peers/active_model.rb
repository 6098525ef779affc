# Prints the nanoseconds that ActiveModel takes for one valid form.
require "active_model"
require "json"
require "uri"

class Signup
  include ActiveModel::Model
  attr_accessor :name, :email, :age, :role, :postal_code, :tags, :password

  validates :name, presence: true, length: { in: 2..50 }
  validates :email, format: URI::MailTo::EMAIL_REGEXP
  validates :age, inclusion: 18..130
  validates :role, inclusion: %w[member editor admin]
  validates :postal_code, format: /\A\d{5}(-\d{4})?\z/
  validates :tags, length: { maximum: 8 }
  validates :password, length: { minimum: 8 }, confirmation: true
  validate { tags.each { |tag| errors.add(:tags) unless tag.length.between?(1, 20) } }
end

forms = JSON.parse(File.read(ARGV[0], encoding: "UTF-8")).transform_values { |all| all.map { |form| Signup.new(form) } }
abort "ActiveModel gives other verdicts" unless forms["spoiled"].none?(&:valid?) && forms["valid"].all?(&:valid?)

start = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
5.times { forms["valid"].each(&:valid?) }
puts (Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) - start) / 5.0 / forms["valid"].size
